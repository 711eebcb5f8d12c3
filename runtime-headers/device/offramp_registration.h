// Has the vendor's library learn of a file's kernels before any static constructor, of any file, can launch one.
// nvcc and Clang leave that to a constructor of the usual priority, which runs in the order of the link.
#pragma once

#include <offramp.h>

#if defined(__NVCC__) && !defined(OFFRAMP_HIP)

// nvcc defines it after the file's own code, and it keeps the priority of its first declaration.
#pragma nv_diagnostic push
#pragma nv_diag_suppress 114
OFFRAMP_EARLY static void __sti____cudaRegisterAll();
#pragma nv_diagnostic pop

#elif defined(__HIP__) && !defined(__HIP_DEVICE_COMPILE__)

// Clang's constructor has a name only in assembly, and none under the new offload driver, which registers early itself.
// It still runs again in its turn, so its calls go through host/parts/registration.cpp, which drops the repeats.
asm(".weakref offramp_module_constructor, __hip_module_ctor\n"
    ".pushsection .data.rel.ro, \"aw\"\n"
    ".balign 8\n"
    "offramp_register_module: .quad offramp_module_constructor\n"
    ".popsection\n"
    "__hipRegisterFunction = offramp_hip_function\n"
    "__hipRegisterVar = offramp_hip_variable\n"
    "__hipRegisterManagedVar = offramp_hip_managed_variable\n"
    "__hipRegisterSurface = offramp_hip_surface\n"
    "__hipRegisterTexture = offramp_hip_texture\n");

extern "C" __attribute__((visibility("hidden"))) void (*const offramp_register_module)();

OFFRAMP_EARLY static void offramp_register_kernels() {
  if (offramp_register_module) offramp_register_module();
}

#endif
