// One instruction as it is written, and the functions that choose its handler.
#pragma once

#include "instruction.h"
#include "lexer.h"

#include <initializer_list>
#include <utility>

namespace offramp_sim::ptx {

// A handler, and the number of operands that it takes. Empty if the executor lacks the instruction.
struct Choice {
  Handler run = nullptr;
  size_t operands = 0;
};

// Decoding takes each modifier that it honours. If any is left, the executor lacks the instruction.
struct Statement {
  Token opcode;
  std::vector<Token> modifiers;
  std::vector<size_t> groups; // How many of the operands stand in each place between commas.
  Instruction instruction{};

  bool take(Token modifier);
  // The position in `choices` of the one that was there, or -1.
  int take_one_of(std::initializer_list<Token> choices);
  // The first that is left.
  std::optional<Type> take_type();
  // Fills in `instruction.rounding`.
  void take_rounding();
};

// Each is asked in turn, with a fresh copy of the statement, and gives an empty choice for what is not its own.
Choice choose_integer(Statement &statement);
Choice choose_bitwise(Statement &statement);
Choice choose_real(Statement &statement);
Choice choose_conversion(Statement &statement);
Choice choose_comparison(Statement &statement);
Choice choose_move(Statement &statement);
Choice choose_load_or_store(Statement &statement);
Choice choose_atomic(Statement &statement);
Choice choose_meeting(Statement &statement);
Choice choose_control(Statement &statement);

// ---- Instructions that compute their first operand from the others ----

template <auto Compute, class = decltype(Compute)> struct Pure;

template <auto Compute, class R, class... A> struct Pure<Compute, R (*)(A...)> {
  using Indices = std::index_sequence_for<A...>;

  template <size_t... I> static R apply(const Instruction &at, const Frame &frame, std::index_sequence<I...>) {
    return Compute(frame.get<A>(at.operands[I + 1])...);
  }

  static const Instruction *run(const Instruction &at, Frame &frame) {
    frame.set(at.operands[0], result_bits(apply(at, frame, Indices())));
    return at.next();
  }

  template <size_t... I> static R apply_rounded(const Instruction &at, const Frame &frame, std::index_sequence<I...>) {
    const auto read = [&](auto value) { return at.rounding.flushes ? flushed(value) : value; };
    // Through a pointer that the compiler cannot see, the work stays between the changes of direction.
    R (*volatile compute)(A...) = Compute;
    if (at.rounding.direction == FE_TONEAREST) return compute(read(frame.get<A>(at.operands[I + 1]))...);
    fesetround(at.rounding.direction);
    const R result = compute(read(frame.get<A>(at.operands[I + 1]))...);
    fesetround(FE_TONEAREST);
    return result;
  }

  static const Instruction *run_rounded(const Instruction &at, Frame &frame) {
    R result = apply_rounded(at, frame, Indices());
    if (at.rounding.flushes) result = flushed(result);
    frame.set(at.operands[0], result_bits(at.rounding.saturates ? saturated(result) : result));
    return at.next();
  }

  static constexpr size_t operands = 1 + sizeof...(A);
};

template <auto Compute> constexpr Choice pure{Pure<Compute>::run, Pure<Compute>::operands};

// The same, as `take_rounding` has found the modifiers to ask.
template <auto Compute> Choice rounded(const Statement &statement) {
  if (statement.instruction.rounding.is_plain()) return pure<Compute>;
  return {Pure<Compute>::run_rounded, Pure<Compute>::operands};
}

} // namespace offramp_sim::ptx
