// The container in which nvcc leaves a file's machine code and PTX.
#pragma once

#include <string_view>
#include <vector>

namespace offramp_sim::ptx {

// The PTX of each file behind what nvcc's start-up code registers. Linked device code has several.
std::vector<std::string_view> modules_in(const void *wrapper);

} // namespace offramp_sim::ptx
