// Comparing, and choosing by the answer.
#include "statement.h"

namespace offramp_sim::ptx {
namespace {

// A variant holds the outcomes for which the comparison is true, and how a further predicate joins in.
enum : unsigned { Less = 1, Equal = 2, Greater = 4, Unordered = 8, And = 16, Or = 32, Xor = 64 };

unsigned take_comparison(Statement &statement) {
  constexpr std::pair<Token, unsigned> comparisons[] = {
      {".eq", Equal},
      {".ne", Less | Greater},
      {".lt", Less},
      {".le", Less | Equal},
      {".gt", Greater},
      {".ge", Greater | Equal},
      {".lo", Less},
      {".ls", Less | Equal},
      {".hi", Greater},
      {".hs", Greater | Equal},
      {".equ", Equal | Unordered},
      {".neu", Less | Greater | Unordered},
      {".ltu", Less | Unordered},
      {".leu", Less | Equal | Unordered},
      {".gtu", Greater | Unordered},
      {".geu", Greater | Equal | Unordered},
      {".num", Less | Equal | Greater},
      {".nan", Unordered},
  };
  for (const auto &[name, outcomes] : comparisons)
    if (statement.take(name)) return outcomes;
  return 0;
}

template <class T> bool holds(unsigned outcomes, T a, T b) {
  return outcomes & (a < b ? Less : a == b ? Equal : a > b ? Greater : Unordered);
}

template <class T> const Instruction *compare(const Instruction &at, Frame &frame) {
  frame.set(at.operands[0], holds(at.variant, frame.get<T>(at.operands[1]), frame.get<T>(at.operands[2])));
  return at.next();
}

// Its operands are always `result, opposite, a, b, predicate, value for true`.
template <class T> const Instruction *compare_and_join(const Instruction &at, Frame &frame) {
  const auto read = [&](const Operand &from) {
    return at.rounding.flushes ? flushed(frame.get<T>(from)) : frame.get<T>(from);
  };
  const bool answer = holds(at.variant, read(at.operands[2]), read(at.operands[3]));
  const bool other = frame.get<bool>(at.operands[4]);
  const auto join = [&](bool own) {
    return at.variant & And ? own && other : at.variant & Or ? own || other : own != other;
  };
  frame.set(at.operands[0], join(answer) ? at.operands[5].offset : 0);
  frame.set(at.operands[1], join(!answer));
  return at.next();
}

template <class T> Choice choose_compare(Statement &statement, uint64_t truth) {
  Instruction &instruction = statement.instruction;
  std::vector<Operand> &operands = instruction.operands;
  instruction.rounding.flushes = statement.take(".ftz");
  instruction.variant = take_comparison(statement);
  const int join = statement.take_one_of({".and", ".or", ".xor"});
  if (!instruction.variant || operands.empty()) return {};
  if (truth == 1 && operands.size() == 3 && join < 0 && !instruction.rounding.flushes) return {compare<T>, 3};
  if (statement.groups[0] == 1) operands.insert(operands.begin() + 1, {Sink, 0});
  if (join < 0) operands.push_back({});
  operands.push_back({Zero, truth});
  instruction.variant |= join < 0 ? Xor : And << join;
  return {compare_and_join<T>, 6};
}

Choice choose_compare(Statement &statement, Type type, uint64_t truth) {
  const auto choose = [&](auto zero) { return choose_compare<decltype(zero)>(statement, truth); };
  return type.is_real() ? with_real(type, choose) : with_integer(type, choose);
}

uint64_t select(uint64_t a, uint64_t b, bool first) { return first ? a : b; }
template <class T> uint64_t select_by_sign(uint64_t a, uint64_t b, T sign) { return sign >= 0 ? a : b; }

// Its variant has a bit for each class that passes.
template <class T> const Instruction *classify(const Instruction &at, Frame &frame) {
  frame.set(at.operands[0], at.variant >> fpclassify(+frame.get<T>(at.operands[1])) & 1);
  return at.next();
}

Choice choose_class(Statement &statement, Type type) {
  constexpr unsigned normal = 1 << FP_NORMAL | 1 << FP_ZERO, finite = normal | 1 << FP_SUBNORMAL;
  constexpr unsigned classes[] = {finite,      1 << FP_INFINITE, finite | 1 << FP_INFINITE,
                                  1 << FP_NAN, normal,           1 << FP_SUBNORMAL};
  const int asked = statement.take_one_of({".finite", ".infinite", ".number", ".notanumber", ".normal", ".subnormal"});
  if (asked < 0 || type.width < 32) return {};
  statement.instruction.variant = classes[asked];
  return {type.width == 32 ? classify<float> : classify<double>, 2};
}

} // namespace

Choice choose_comparison(Statement &statement) {
  const Token opcode = statement.opcode;
  const std::optional<Type> type = statement.take_type();
  if (!type) return {};
  if (opcode == "setp") return choose_compare(statement, *type, 1);
  if (opcode == "selp") return pure<select>;
  if (opcode == "testp") return choose_class(statement, *type);
  const std::optional<Type> source = statement.take_type();
  if (!source) return {};
  if (opcode == "slct") return source->is_real() ? pure<select_by_sign<float>> : pure<select_by_sign<int32_t>>;
  const uint64_t one = with_real(*type, [](auto zero) { return to_bits(decltype(zero)(1)); });
  return opcode == "set" ? choose_compare(statement, *source, one ? one : ~uint64_t{0}) : Choice{};
}

} // namespace offramp_sim::ptx
