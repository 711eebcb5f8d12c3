#include "special.h"

#include "../memory.h"

#include <time.h>

namespace offramp_sim::ptx {
namespace {

template <uint64_t (*Read)(const Thread &)> const Instruction *fetch(const Instruction &at, Frame &frame) {
  frame.set(at.operands[0], Read(frame.thread));
  return at.next();
}

const Instruction *fetch_index(const Instruction &at, Frame &frame) {
  frame.set(at.operands[0], *reinterpret_cast<const unsigned *>(at.operands[1].offset));
  return at.next();
}

uint64_t lane(const Thread &thread) { return thread.lane; }
uint64_t warp(const Thread &thread) { return thread.warp; }
uint64_t warp_size(const Thread &) { return grid.warp_size; }
uint64_t own_lane(const Thread &thread) { return thread.bit(); }
uint64_t lanes_below(const Thread &thread) { return thread.bit() - 1; }
uint64_t lanes_up_to(const Thread &thread) { return 2 * thread.bit() - 1; }
uint64_t lanes_above(const Thread &thread) { return ~lanes_up_to(thread); }
uint64_t lanes_from(const Thread &thread) { return ~lanes_below(thread); }
uint64_t dynamic_shared_bytes(const Thread &) { return grid.launch.dynamic_shared_bytes; }

uint64_t nanoseconds(const Thread &) { return offramp_sim::nanoseconds(); }

Variable &variable_of(const Instruction &at) { return *reinterpret_cast<Variable *>(at.operands[1].offset); }

const Instruction *fetch_global(const Instruction &at, Frame &frame) {
  frame.set(at.operands[0], variable_of(at).address_on(grid.launch.device));
  return at.next();
}

// An array with no size is the dynamic shared memory.
const Instruction *fetch_shared(const Instruction &at, Frame &frame) {
  const Variable &variable = variable_of(at);
  const void *memory = variable.bytes ? static_shared(&variable, variable.bytes, variable.align) : dynamic_shared();
  frame.set(at.operands[0], address_of(memory) - arena.base);
  return at.next();
}

Instruction fetching(Handler handler, uint32_t slot, const void *source = nullptr) {
  Instruction instruction{};
  instruction.run = handler;
  instruction.operands = {{slot, 0}, {Zero, address_of(source)}};
  instruction.counts = 0;
  return instruction;
}

} // namespace

std::optional<Instruction> fetch_special(Token name, Token axis, uint32_t slot) {
  const std::pair<Token, const Index *> indices[] = {
      {"%tid", &thread_index}, {"%ntid", &block_size}, {"%ctaid", &block_index}, {"%nctaid", &grid_size}};
  for (const auto &[known, index] : indices)
    if (name == known && (axis == ".x" || axis == ".y" || axis == ".z"))
      return fetching(fetch_index, slot, axis == ".x" ? &index->x : axis == ".y" ? &index->y : &index->z);

  constexpr std::pair<Token, Handler> others[] = {
      {"%laneid", fetch<lane>},
      {"%warpid", fetch<warp>},
      {"WARP_SZ", fetch<warp_size>},
      {"%lanemask_eq", fetch<own_lane>},
      {"%lanemask_lt", fetch<lanes_below>},
      {"%lanemask_le", fetch<lanes_up_to>},
      {"%lanemask_gt", fetch<lanes_above>},
      {"%lanemask_ge", fetch<lanes_from>},
      {"%dynamic_smem_size", fetch<dynamic_shared_bytes>},
      {"%clock", fetch<nanoseconds>},
      {"%clock64", fetch<nanoseconds>},
      {"%globaltimer", fetch<nanoseconds>},
  };
  for (const auto &[known, handler] : others)
    if (name == known && axis.empty()) return fetching(handler, slot);
  return std::nullopt;
}

Instruction fetch_address(Variable &variable, uint32_t slot) {
  return fetching(variable.space == StateSpace::Shared ? fetch_shared : fetch_global, slot, &variable);
}

} // namespace offramp_sim::ptx
