// The simulator's stand-in for CUDA's header of this name.
#pragma once

#include "cuda_runtime_api.h"
#include "offramp_sim_overloads.h"

#ifdef OFFRAMP_SIM
#include "offramp_sim_builtins.h"
#endif
