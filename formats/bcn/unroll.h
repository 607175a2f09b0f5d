#pragma once

// Before a loop over vectors that must stay in registers.
#define WEFT_UNROLL _Pragma("GCC unroll 16")
