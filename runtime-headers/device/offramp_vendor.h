// The vendor's headers, and nothing of ours. The build defines OFFRAMP_CUDA or OFFRAMP_HIP.
//
// nvcc and hipcc would read their headers ahead of the file. For a translated one the build defines their guards, and
// OFFRAMP_VENDOR_WAITS, so that the file can first rename what they declare under a name of the user's.
#pragma once
#pragma GCC system_header

#ifndef OFFRAMP_HIP
#ifdef OFFRAMP_VENDOR_WAITS
#undef __CUDA_RUNTIME_H__
#endif
#include <cuda_runtime.h>
#else

#ifdef OFFRAMP_VENDOR_WAITS
// Clang's wrapper of <algorithm> replaces `std::min` on the host too, by one that breaks ties the other way. The path
// leads past it.
#include <ext/../algorithm>
#define __CLANG_CUDA_WRAPPERS_ALGORITHM
// offramp_std_complex.h decides how <complex> is read.
#define __CLANG_CUDA_WRAPPERS_COMPLEX
#undef __CLANG_HIP_RUNTIME_WRAPPER_H__
#include <__clang_hip_runtime_wrapper.h>
#undef __CLANG_CUDA_WRAPPERS_COMPLEX
// The wrapper of <new> adds nothing until the device's macros are defined.
#include <new>
#endif
#include <hip/hip_runtime.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// HIP overloads these for the device, perhaps after `std` has taken the host's.
namespace std {
using ::free;
using ::malloc;
using ::memcpy;
using ::memset;
using ::printf;
} // namespace std

#endif

// Stands in for nvcc's built-in load of a vector whose name is hidden.
#ifdef __NVCC__
#define OFFRAMP_PLAIN_LOAD(Vector)                                                                                     \
  __device__ inline void offramp_load_##Vector(const Vector *offramp_from, Vector *offramp_to) {                       \
    *offramp_to = *offramp_from;                                                                                       \
  }
#else
#define OFFRAMP_PLAIN_LOAD(Vector)
#endif
