# Makes the comment that opens a header the file's description for Doxygen.
1s|^// |/// @file\n/// |
1,/^#pragma once/s,^//\( \|$\),/// ,
