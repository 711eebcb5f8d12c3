// `std::advance` asks whether its step is a constant, only to save time. nvcc drops the question and what rests on it.
#pragma GCC system_header

#if defined(__NVCC__) && defined(__CUDA_ARCH__)
#pragma push_macro("__builtin_constant_p")
#define __builtin_constant_p(value) 0
#include_next <bits/stl_iterator_base_funcs.h>
#pragma pop_macro("__builtin_constant_p")
#else
#include_next <bits/stl_iterator_base_funcs.h>
#endif
