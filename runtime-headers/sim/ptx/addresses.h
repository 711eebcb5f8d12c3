// Addresses in PTX's state spaces. A shared one is an offset into the arena, and every other is the host's address.
#pragma once

#include "../access.h"
#include "program.h"
#include "statement.h"

namespace offramp_sim::ptx {

inline bool is_shared(uintptr_t address) { return address - arena.base < arena.shared_bytes; }

inline StateSpace take_space(Statement &statement) {
  for (const Token modifier : statement.modifiers)
    if (const auto space = space_named(modifier)) return statement.take(modifier), *space;
  return StateSpace::Generic;
}

// How a load, store or atomic is ordered. A weak one is plain.
constexpr int weak_order = -1, volatile_order = -2;

inline int take_order(Statement &statement) {
  constexpr int orders[] = {weak_order,       weak_order,       volatile_order,  __ATOMIC_RELAXED,
                            __ATOMIC_ACQUIRE, __ATOMIC_RELEASE, __ATOMIC_ACQ_REL};
  statement.take_one_of({".cta", ".gpu", ".sys"});
  return orders[1 + statement.take_one_of({".weak", ".volatile", ".relaxed", ".acquire", ".release", ".acq_rel"})];
}

// The modifiers of an access, as an instruction's variant holds them.
struct AccessKind {
  StateSpace space;
  int order;
  bool is_read_only;

  unsigned pack() const {
    return static_cast<unsigned>(space) | unsigned{is_read_only} << 7 | static_cast<unsigned>(order + 2) << 8;
  }
  static AccessKind of(const Instruction &at) {
    return {static_cast<StateSpace>(at.variant & 127), static_cast<int>(at.variant >> 8) - 2, (at.variant & 128) != 0};
  }
};

// The host's address for one in `space`. It stops the program if that is in another space, or in private memory that no
// frame has. The simulator's own checks cover the rest.
inline uintptr_t locate(const Frame &frame, StateSpace space, uint64_t address, size_t bytes) {
  if (space == StateSpace::Shared) return arena.base + static_cast<uint32_t>(address);
  const bool is_private = frame.thread.owns(address);
  if (space == StateSpace::Global && (is_private || is_shared(address)))
    fault(frame, "takes an address in %s memory for a global one", is_private ? "private" : "shared");
  if (!is_private && space != StateSpace::Local) return address;
  if (!Range{frame.locals_begin(), frame.locals_end}.holds(address, bytes))
    fault(frame, "touches %zu byte%s outside its private variables", bytes, bytes == 1 ? "" : "s");
  if (address & (bytes - 1)) fault(frame, "touches %zu private bytes at an address that is not aligned", bytes);
  return address;
}

} // namespace offramp_sim::ptx
