// Floating-point arithmetic. What a GPU only approximates is computed as exactly as the host can.
#include "statement.h"

namespace offramp_sim::ptx {
namespace {

template <class T> T add(T a, T b) { return T(a + b); }
template <class T> T subtract(T a, T b) { return T(a - b); }
template <class T> T multiply(T a, T b) { return T(a * b); }
template <class T> T divide(T a, T b) { return T(a / b); }
template <class T> T reciprocal(T a) { return T(1 / a); }
template <class T> T multiply_add(T a, T b, T c) { return T(fma(+a, +b, +c)); }
template <class T> T square_root(T a) { return T(sqrt(+a)); }
template <class T> T negate(T a) { return T(-a); }
template <class T> T magnitude(T a) { return T(fabs(+a)); }
template <class T> BitsOf<T> with_sign_of(T sign, T a) {
  return static_cast<BitsOf<T>>(to_bits(T(copysign(+a, +sign))));
}

template <class T, double (*Function)(double)> T through_double(T a) { return T(Function(a)); }
double reciprocal_root(double a) { return 1 / sqrt(a); }

// Zeros are ordered by sign. One NaN is passed over, unless `KeepsNan`.
template <class T, bool Greater, bool KeepsNan> T extreme(T a, T b) {
  if (a != a || b != b) return KeepsNan ? T(a + b) : a != a ? b : a;
  return (a == b ? signbit(+a) != 0 : a < b) == Greater ? b : a;
}

template <class T, bool Greater> Choice choose_extreme(Statement &statement) {
  return statement.take(".NaN") ? rounded<extreme<T, Greater, true>>(statement)
                                : rounded<extreme<T, Greater, false>>(statement);
}

template <class T> Choice choose_approximate(const Statement &statement) {
  const Token opcode = statement.opcode;
  if (opcode == "rsqrt") return rounded<through_double<T, reciprocal_root>>(statement);
  if (opcode == "sin") return rounded<through_double<T, sin>>(statement);
  if (opcode == "cos") return rounded<through_double<T, cos>>(statement);
  if (opcode == "tanh") return rounded<through_double<T, tanh>>(statement);
  if (opcode == "ex2") return rounded<through_double<T, exp2>>(statement);
  if (opcode == "lg2") return rounded<through_double<T, log2>>(statement);
  return {};
}

template <class T> Choice choose_for(Statement &statement) {
  const Token opcode = statement.opcode;
  statement.take_rounding();
  statement.take_one_of({".approx", ".full"});
  if (opcode == "add") return rounded<add<T>>(statement);
  if (opcode == "sub") return rounded<subtract<T>>(statement);
  if (opcode == "mul") return rounded<multiply<T>>(statement);
  if (opcode == "fma" || opcode == "mad") return rounded<multiply_add<T>>(statement);
  if (opcode == "div") return rounded<divide<T>>(statement);
  if (opcode == "rcp") return rounded<reciprocal<T>>(statement);
  if (opcode == "sqrt") return rounded<square_root<T>>(statement);
  if (opcode == "neg") return rounded<negate<T>>(statement);
  if (opcode == "abs") return rounded<magnitude<T>>(statement);
  if (opcode == "copysign") return pure<with_sign_of<T>>;
  if (opcode == "min") return choose_extreme<T, false>(statement);
  if (opcode == "max") return choose_extreme<T, true>(statement);
  return choose_approximate<T>(statement);
}

} // namespace

Choice choose_real(Statement &statement) {
  const std::optional<Type> type = statement.take_type();
  return type ? with_real(*type, [&](auto zero) { return choose_for<decltype(zero)>(statement); }) : Choice{};
}

} // namespace offramp_sim::ptx
