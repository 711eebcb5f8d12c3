// Loads and stores, with the checks that compiled kernels get from their instrumentation.
#include "../atomics.h"
#include "addresses.h"

#include <algorithm>

namespace offramp_sim::ptx {
namespace {

void check(Frame &frame, uintptr_t address, size_t bytes, size_t align, Access access) {
  if (frame.thread.owns(address)) return;
  frame.thread.last_touched = address;
  if (!is_plainly_allowed(address, bytes, align) || grid.watched)
    check_kernel_access(address, bytes, align, access, frame.here);
}

template <class T> T &element(uintptr_t address, size_t index) { return reinterpret_cast<T *>(address)[index]; }

template <class T> const Instruction *load(const Instruction &at, Frame &frame) {
  const AccessKind kind = AccessKind::of(at);
  const size_t count = at.operands.size() - 1, bytes = count * sizeof(T);
  const uintptr_t address = locate(frame, kind.space, frame.value(at.operands[count]), bytes);
  // The constant cache makes no request of memory.
  if (kind.space != StateSpace::Constant || !is_plainly_allowed(address, bytes, bytes))
    check(frame, address, bytes, bytes, Access::Read);
  if (kind.is_read_only && grid.races) {
    const OutsideKernel outside;
    races::require_unwritten(frame.thread, address, bytes, frame.here);
  }
  for (size_t index = 0; index < count; index++) frame.set(at.operands[index], to_bits(element<T>(address, index)));
  return at.next();
}

template <class T> const Instruction *store(const Instruction &at, Frame &frame) {
  const size_t count = at.operands.size() - 1, bytes = count * sizeof(T);
  const uintptr_t address = locate(frame, AccessKind::of(at).space, frame.value(at.operands[0]), bytes);
  check(frame, address, bytes, bytes, Access::Write);
  for (size_t index = 0; index < count; index++) element<T>(address, index) = frame.get<T>(at.operands[index + 1]);
  return at.next();
}

// A parameter that is named is always there.
template <class T> const Instruction *load_parameter(const Instruction &at, Frame &frame) {
  frame.set(at.operands[0], to_bits(element<T>(frame.value(at.operands[1]), 0)));
  return at.next();
}

// Each element of a vector is an atomic access of its own.
template <class T, bool Stores> const Instruction *ordered(const Instruction &at, Frame &frame) {
  using Word = std::make_unsigned_t<T>;
  const AccessKind kind = AccessKind::of(at);
  const size_t count = at.operands.size() - 1;
  const uintptr_t first = locate(frame, kind.space, frame.value(at.operands[Stores ? 0 : count]), count * sizeof(T));
  for (size_t index = 0; index < count; index++) {
    Word &word = element<Word>(first, index);
    const Operand &operand = at.operands[index + Stores];
    const bool is_volatile = kind.order == volatile_order;
    if (is_volatile)
      atomics::volatile_access(address_of(&word), sizeof word, Stores ? Access::Write : Access::Read, frame.here);
    if (!Stores)
      frame.set(operand, to_bits(static_cast<T>(is_volatile ? word : atomics::load(&word, kind.order, frame.here))));
    else if (is_volatile)
      word = frame.get<Word>(operand);
    else
      atomics::exchange(&word, frame.get<Word>(operand), Access::Write, kind.order, frame.here);
  }
  return at.next();
}

const Instruction *prefetch(const Instruction &at, Frame &) { return at.next(); }

// They steer caches, which the simulator does not have.
void take_cache_hints(Statement &statement) {
  statement.take_one_of({".ca", ".cg", ".cs", ".lu", ".cv", ".wb", ".wt"});
  const auto is_hint = [](Token modifier) {
    return (modifier.substr(0, 3) == ".L1" || modifier.substr(0, 3) == ".L2") && modifier != ".L2::cache_hint";
  };
  std::vector<Token> &modifiers = statement.modifiers;
  modifiers.erase(std::remove_if(modifiers.begin(), modifiers.end(), is_hint), modifiers.end());
}

} // namespace

Choice choose_load_or_store(Statement &statement) {
  const Token opcode = statement.opcode;
  const bool stores = opcode == "st";
  take_cache_hints(statement);
  const AccessKind kind{take_space(statement), take_order(statement), statement.take(".nc") || opcode == "ldu"};
  if (opcode == "prefetch" || opcode == "prefetchu") return {prefetch, 1};
  const std::optional<Type> type = statement.take_type();
  if (!type || (!stores && opcode != "ld" && opcode != "ldu")) return {};
  const size_t count = size_t{1} << (1 + statement.take_one_of({".v2", ".v4", ".v8"}));
  Instruction &instruction = statement.instruction;
  instruction.variant = kind.pack();
  const bool is_named = instruction.operands.size() == 2 && instruction.operands[1].slot < FirstDeclared;
  const Handler handler = with_any_integer(storage_of(*type), [&](auto zero) -> Handler {
    using T = decltype(zero);
    if (kind.order != weak_order) return stores ? ordered<T, true> : ordered<T, false>;
    return stores ? store<T> : kind.space == StateSpace::Parameter && is_named ? load_parameter<T> : load<T>;
  });
  return {handler, count + 1};
}

void check_read(Frame &frame, uintptr_t address, size_t bytes) {
  locate(frame, StateSpace::Generic, address, bytes);
  if (!frame.thread.owns(address) && !is_plainly_allowed(address, bytes, 1))
    check_kernel_access(address, bytes, 1, Access::Read, frame.here);
}

} // namespace offramp_sim::ptx
