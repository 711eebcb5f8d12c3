#include "statement.h"

#include <algorithm>

namespace offramp_sim::ptx {

bool Statement::take(Token modifier) {
  const auto found = std::find(modifiers.begin(), modifiers.end(), modifier);
  return found != modifiers.end() && (modifiers.erase(found), true);
}

int Statement::take_one_of(std::initializer_list<Token> choices) {
  const auto found = std::find_if(choices.begin(), choices.end(), [this](Token choice) { return take(choice); });
  return found == choices.end() ? -1 : static_cast<int>(found - choices.begin());
}

std::optional<Type> Statement::take_type() {
  for (const Token modifier : modifiers)
    if (const auto type = type_named(modifier)) return take(modifier), type;
  return std::nullopt;
}

void Statement::take_rounding() {
  constexpr int directions[] = {FE_TONEAREST, FE_TONEAREST, FE_TOWARDZERO, FE_DOWNWARD, FE_UPWARD};
  instruction.rounding = {directions[1 + take_one_of({".rn", ".rz", ".rm", ".rp"})], take(".ftz"), take(".sat")};
}

} // namespace offramp_sim::ptx
