# Makes the comment that opens a header the file's description for Doxygen.
1s|^// |/// @file\n/// |
1,/^#pragma once/s,^//\( \|$\),/// ,
# Doxygen would follow these, since they stand inside a namespace.
/^#include "waveprim\/platform\/\(hide\|restore\)_macros.hpp"/s/.*//
