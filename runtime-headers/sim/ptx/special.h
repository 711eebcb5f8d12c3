// Operands whose values only a running thread knows. The decoder puts an instruction that fetches one before its use.
#pragma once

#include "program.h"

namespace offramp_sim::ptx {

// As in `%tid` and `.x`. The result is empty if the executor lacks that register.
std::optional<Instruction> fetch_special(Token name, Token axis, uint32_t slot);
Instruction fetch_address(Variable &variable, uint32_t slot);

} // namespace offramp_sim::ptx
