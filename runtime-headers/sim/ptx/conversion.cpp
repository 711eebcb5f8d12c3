// `cvt`: from each type of number to each other.
#include "statement.h"

#include <algorithm>
#include <limits>

namespace offramp_sim::ptx {
namespace {

template <class To, class From> To cast(From value) {
  if constexpr (std::is_class_v<To> || std::is_class_v<From>)
    return To(static_cast<double>(value));
  else
    return static_cast<To>(value);
}

template <class To, class From> To clamp(From value) {
  using Limits = std::numeric_limits<To>;
  return static_cast<To>(std::clamp<__int128_t>(value, Limits::min(), Limits::max()));
}

// Both round in the present direction.
template <class T> T whole(T value) { return T(nearbyint(+value)); }

template <class To, class From> To to_integer(From value) {
  using Limits = std::numeric_limits<To>;
  if (value != value) return sizeof(From) == 8 || sizeof(To) == 8 ? static_cast<To>(To{1} << (8 * sizeof(To) - 1)) : 0;
  const double near = nearbyint(static_cast<double>(value));
  if (near <= static_cast<double>(Limits::min())) return Limits::min();
  return near >= static_cast<double>(Limits::max()) ? Limits::max() : static_cast<To>(near);
}

template <class To, class From> Choice choose_for(Statement &statement) {
  if constexpr (!is_real<To> && !is_real<From>) {
    return statement.take(".sat") ? pure<clamp<To, From>> : pure<cast<To, From>>;
  } else {
    constexpr int directions[] = {FE_TONEAREST, FE_TOWARDZERO, FE_DOWNWARD, FE_UPWARD};
    const int to_whole = statement.take_one_of({".rni", ".rzi", ".rmi", ".rpi"});
    statement.take_rounding();
    if (to_whole >= 0) statement.instruction.rounding.direction = directions[to_whole];
    if constexpr (!is_real<To>) {
      return to_whole < 0 ? Choice{} : rounded<to_integer<To, From>>(statement);
    } else {
      if constexpr (std::is_same_v<To, From>)
        if (to_whole >= 0) return rounded<whole<To>>(statement);
      return to_whole < 0 ? rounded<cast<To, From>>(statement) : Choice{};
    }
  }
}

template <class Visit> Choice with_number(Type type, Visit visit) {
  return type.is_real() ? with_real(type, visit) : with_any_integer(type, visit);
}

} // namespace

Choice choose_conversion(Statement &statement) {
  const std::optional<Type> to = statement.take_type(), from = statement.take_type();
  if (statement.opcode != "cvt" || !from) return {};
  return with_number(*to, [&](auto result) {
    using To = decltype(result);
    return with_number(*from, [&](auto source) { return choose_for<To, decltype(source)>(statement); });
  });
}

} // namespace offramp_sim::ptx
