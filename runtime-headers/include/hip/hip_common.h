/* hipcc names the platform on its command line. This lets gcc read HIP's headers too. */
#pragma GCC system_header

#if !defined(__HIP_PLATFORM_AMD__) && !defined(__HIP_PLATFORM_NVIDIA__)
#define __HIP_PLATFORM_AMD__ 1
#endif
#include_next <hip/hip_common.h>
