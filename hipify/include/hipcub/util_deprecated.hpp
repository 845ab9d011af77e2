// Macros with which a program marks its own names. The facade marks none.
#pragma once

#if defined(HIPCUB_IGNORE_DEPRECATED_API)
#define HIPCUB_DEPRECATED
#define HIPCUB_DEPRECATED_BECAUSE(reason)
#else
#define HIPCUB_DEPRECATED [[deprecated]]
#define HIPCUB_DEPRECATED_BECAUSE(reason) [[deprecated(reason)]]
#endif
