// Atomic updates and fences.
#include "../atomics.h"
#include "addresses.h"

#include <algorithm>

namespace offramp_sim::ptx {
namespace {

template <class T> T add(T old, T value, bool) { return old + value; }
template <class T> T both(T old, T value, bool) { return old & value; }
template <class T> T either(T old, T value, bool) { return old | value; }
template <class T> T differing(T old, T value, bool) { return old ^ value; }
template <class T> T increment(T old, T limit, bool) { return old >= limit ? 0 : old + 1; }
template <class T> T decrement(T old, T limit, bool) { return old == 0 || old > limit ? limit : old - 1; }

template <class T, class Word> Word minimum(Word old, Word value, bool) { return std::min<T>(old, value); }
template <class T, class Word> Word maximum(Word old, Word value, bool) { return std::max<T>(old, value); }

// In global memory, single precision flushes subnormal numbers.
template <class T> BitsOf<T> add_real(BitsOf<T> old, BitsOf<T> value, bool is_global) {
  const auto flush = [=](T number) { return is_global && sizeof(T) == 4 ? flushed(number) : number; };
  return static_cast<BitsOf<T>>(result_bits(flush(T(flush(from_bits<T>(old)) + flush(from_bits<T>(value))))));
}

template <class Word> Word *word_of(const Instruction &at, const Frame &frame) {
  return reinterpret_cast<Word *>(locate(frame, AccessKind::of(at).space, frame.value(at.operands[1]), sizeof(Word)));
}

template <class Word, Word (*Next)(Word, Word, bool)> const Instruction *update(const Instruction &at, Frame &frame) {
  Word *word = word_of<Word>(at, frame);
  const auto next = [value = frame.get<Word>(at.operands[2]), is_global = !is_shared(address_of(word))](Word old) {
    return Next(old, value, is_global);
  };
  frame.set(at.operands[0], atomics::update(word, AccessKind::of(at).order, frame.here, next));
  return at.next();
}

template <class Word> const Instruction *exchange(const Instruction &at, Frame &frame) {
  const Word value = frame.get<Word>(at.operands[2]);
  const int order = AccessKind::of(at).order;
  frame.set(at.operands[0], atomics::exchange(word_of<Word>(at, frame), value, Access::Update, order, frame.here));
  return at.next();
}

template <class Word> const Instruction *compare_exchange(const Instruction &at, Frame &frame) {
  Word seen = frame.get<Word>(at.operands[2]);
  const Word value = frame.get<Word>(at.operands[3]);
  atomics::compare_exchange(word_of<Word>(at, frame), &seen, value, AccessKind::of(at).order, frame.here);
  frame.set(at.operands[0], seen);
  return at.next();
}

template <class T> Choice choose_for_integer(Statement &statement) {
  using Word = std::make_unsigned_t<T>;
  if (statement.take(".cas")) return {compare_exchange<Word>, 4};
  if constexpr (sizeof(T) >= 4) {
    constexpr Handler handlers[] = {nullptr,
                                    exchange<Word>,
                                    update<Word, add<Word>>,
                                    update<Word, both<Word>>,
                                    update<Word, either<Word>>,
                                    update<Word, differing<Word>>,
                                    update<Word, increment<Word>>,
                                    update<Word, decrement<Word>>,
                                    update<Word, minimum<T, Word>>,
                                    update<Word, maximum<T, Word>>};
    const int found = statement.take_one_of({".exch", ".add", ".and", ".or", ".xor", ".inc", ".dec", ".min", ".max"});
    return {handlers[1 + found], 3};
  }
  return {};
}

Choice choose_update(Statement &statement) {
  const StateSpace space = take_space(statement);
  statement.instruction.variant = AccessKind{space, std::max(take_order(statement), __ATOMIC_RELAXED), false}.pack();
  // A reduction is an update whose result is not wanted.
  std::vector<Operand> &operands = statement.instruction.operands;
  if (statement.opcode == "red") operands.insert(operands.begin(), {Sink, 0});
  const std::optional<Type> type = statement.take_type();
  if (!type) return {};
  if (!type->is_real())
    return with_integer(*type, [&](auto zero) { return choose_for_integer<decltype(zero)>(statement); });
  statement.take(".noftz");
  return with_real(*type, [&](auto zero) {
    using T = decltype(zero);
    return statement.take(".add") ? Choice{update<BitsOf<T>, add_real<T>>, 3} : Choice{};
  });
}

template <races::Scope Scope> const Instruction *fence(const Instruction &at, Frame &) {
  return atomics::fence(Scope), at.next();
}

} // namespace

Choice choose_atomic(Statement &statement) {
  if (statement.opcode == "atom" || statement.opcode == "red") return choose_update(statement);
  if (statement.opcode != "membar" && statement.opcode != "fence") return {};
  statement.take_one_of({".sc", ".acq_rel", ".acquire", ".release"});
  const int scope = statement.take_one_of({".cta", ".gl", ".gpu", ".sys"});
  return {scope < 0 ? nullptr : scope ? fence<races::Scope::Device> : fence<races::Scope::Block>, 0};
}

} // namespace offramp_sim::ptx
