// Compiles the functions between the two macros for one instruction set. A flag on the whole file
// would also compile the standard library's inline functions for it, and the linker may keep those.
#pragma once

#define WEFT_PRAGMA(text) _Pragma(#text)

#if defined(__clang__)
#define WEFT_BEGIN_TARGET(features) \
  WEFT_PRAGMA(clang attribute push(__attribute__((target(features))), apply_to = function))
#define WEFT_END_TARGET WEFT_PRAGMA(clang attribute pop)
#else
#define WEFT_BEGIN_TARGET(features) WEFT_PRAGMA(GCC push_options) WEFT_PRAGMA(GCC target(features))
#define WEFT_END_TARGET WEFT_PRAGMA(GCC pop_options)
#endif
