// For a file whose templates have instances that only the host runs.
//
// A mark covers all of a template's instances, and nvcc compiles each for the device whether or not a kernel calls it.
// It is told not to mind their calls of the host's functions, since offramp has checked those of the device's
// instances.
#pragma once

#ifdef __NVCC__
#pragma nv_diag_suppress 20011, 20013, 20015, 20094, 20095, 20096, 20208
#endif
