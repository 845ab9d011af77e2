// Hides a program's macros named `min` and `max`, until restore_macros.hpp is included. The pair
// goes around the system headers and the declarations that have functions of those names.
#pragma push_macro("min")
#pragma push_macro("max")
#undef min
#undef max
