// What nvcc's start-up code has told the runtime: the names in PTX of the host's stand-ins for kernels and variables.
#pragma once

#include "program.h"

namespace offramp_sim::ptx {

// Null if the host's object stands for none. Needs the lock.
Variable *find_variable(const void *symbol);

} // namespace offramp_sim::ptx
