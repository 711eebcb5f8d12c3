// Moving values between registers, and addresses between state spaces.
#include "addresses.h"

namespace offramp_sim::ptx {
namespace {

uint64_t same(uint64_t value) { return value; }

// Their variant is the width of a part.
const Instruction *pack(const Instruction &at, Frame &frame) {
  uint64_t whole = 0;
  for (size_t part = at.operands.size() - 1; part > 0; part--)
    whole = whole << at.variant | (frame.value(at.operands[part]) & ((uint64_t{1} << at.variant) - 1));
  frame.set(at.operands[0], whole);
  return at.next();
}

const Instruction *unpack(const Instruction &at, Frame &frame) {
  const uint64_t whole = frame.value(at.operands.back());
  for (size_t part = 0; part + 1 < at.operands.size(); part++) frame.set(at.operands[part], whole >> part * at.variant);
  return at.next();
}

Choice choose_mov(Statement &statement) {
  const std::optional<Type> type = statement.take_type();
  const std::vector<size_t> &groups = statement.groups;
  if (!type || groups.size() != 2) return {};
  const size_t parts = groups[0] * groups[1];
  if (parts <= 1) return pure<same>;
  statement.instruction.variant = type->width / static_cast<unsigned>(parts);
  return {groups[0] == 1 ? pack : unpack, parts + 1};
}

// A shared address has 32 bits, so one that was made to point below its variable does not come back.
uint64_t from_shared(uint32_t offset) { return arena.base + offset; }
uint64_t to_shared(uint64_t address) { return address - arena.base; }

const Instruction *test_space(const Instruction &at, Frame &frame) {
  const uintptr_t address = frame.value(at.operands[1]);
  const StateSpace space = frame.thread.owns(address) ? StateSpace::Local
                           : is_shared(address)       ? StateSpace::Shared
                                                      : StateSpace::Global;
  frame.set(at.operands[0], space == static_cast<StateSpace>(at.variant));
  return at.next();
}

} // namespace

Choice choose_move(Statement &statement) {
  if (statement.opcode == "mov") return choose_mov(statement);
  const StateSpace space = take_space(statement);
  if (statement.opcode == "cvta" && statement.take(".u64")) {
    const bool from_generic = statement.take(".to");
    return space != StateSpace::Shared ? pure<same> : from_generic ? pure<to_shared> : pure<from_shared>;
  }
  statement.instruction.variant = static_cast<unsigned>(space);
  const bool is_told_apart = space == StateSpace::Local || space == StateSpace::Shared || space == StateSpace::Global;
  return statement.opcode == "isspacep" && is_told_apart ? Choice{test_space, 2} : Choice{};
}

} // namespace offramp_sim::ptx
