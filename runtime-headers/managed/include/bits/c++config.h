// Each file gets its own instances of `std::string`'s functions: those in libstdc++ allocate no managed memory, and
// device code cannot call them.
#pragma GCC system_header

#include_next <bits/c++config.h>

#undef _GLIBCXX_EXTERN_TEMPLATE
#define _GLIBCXX_EXTERN_TEMPLATE -1
