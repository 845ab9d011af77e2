// Ends what hide_macros.hpp began.
#pragma pop_macro("min")
#pragma pop_macro("max")
