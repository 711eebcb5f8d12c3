// Barriers, and operations among the lanes of a warp.
#include "statement.h"

#include <algorithm>

namespace offramp_sim::ptx {
namespace {

constexpr int lanes = 32;

// The optimiser may copy a barrier, and the copies keep its place.
Site site_of(const Instruction &at) {
  const uintptr_t place = reinterpret_cast<uintptr_t>(at.place);
  return {"", static_cast<int>(place ^ place >> 32)};
}

const Instruction *barrier(const Instruction &at, Frame &) { return detail::barrier(false, site_of(at)), at.next(); }

enum Vote : unsigned { Count, All, Any, Uniform, Ballot };

const Instruction *barrier_with_vote(const Instruction &at, Frame &frame) {
  const int votes = detail::barrier(frame.get<bool>(at.operands[2]) != (at.variant == All), site_of(at));
  frame.set(at.operands[0], to_bits(at.variant == Count ? votes : (votes != 0) == (at.variant == Any)));
  return at.next();
}

const Instruction *warp_barrier(const Instruction &at, Frame &frame) {
  return detail::sync_lanes(frame.get<uint32_t>(at.operands[0])), at.next();
}

// Only the barrier that all of a block's threads share.
Choice choose_barrier(Statement &statement) {
  if (statement.take(".warp")) return statement.take(".sync") ? Choice{warp_barrier, 1} : Choice{};
  statement.take(".cta"), statement.take(".aligned");
  const bool votes = statement.take(".red");
  const std::vector<Operand> &operands = statement.instruction.operands;
  if (operands.size() <= votes || operands[votes].slot != Zero || operands[votes].offset != 0) return {};
  if (!votes) return statement.take(".sync") ? Choice{barrier, 1} : Choice{};
  const int vote = statement.take_one_of({".popc", ".and", ".or"});
  statement.instruction.variant = static_cast<unsigned>(vote);
  return vote >= 0 && statement.take_type() ? Choice{barrier_with_vote, 3} : Choice{};
}

const Instruction *vote(const Instruction &at, Frame &frame) {
  const uint32_t mask = frame.get<uint32_t>(at.operands[2]);
  const bool own = frame.get<bool>(at.operands[1]);
  // Lanes that have returned vote neither way.
  const bool any_true = at.variant != All && at.variant != Ballot && detail::ballot(mask, own);
  const bool any_false = (at.variant == All || at.variant == Uniform) && detail::ballot(mask, !own);
  frame.set(at.operands[0], at.variant == Ballot ? detail::ballot(mask, own)
                            : at.variant == Any  ? any_true
                                                 : !(any_false && (any_true || at.variant == All)));
  return at.next();
}

uint64_t value_in_lane(uint32_t mask, uint64_t value, int lane) {
  return detail::shuffle(detail::Shuffle::Index, mask, value, lane, lanes);
}

enum Direction : unsigned { Up, Down, Butterfly, Indexed };

// Its operands are `result, in range, value, lane or distance, limit and segment mask, members`.
const Instruction *shuffle(const Instruction &at, Frame &frame) {
  const int lane = static_cast<int>(frame.thread.lane), operand = frame.get<int>(at.operands[3]) & (lanes - 1);
  const int control = frame.get<int>(at.operands[4]), segment = control >> 8 & (lanes - 1);
  const int limit = (lane & segment) | (control & (lanes - 1) & ~segment);
  const int sources[] = {lane - operand, lane + operand, lane ^ operand, (lane & segment) | (operand & ~segment)};
  const int source = sources[at.variant];
  const bool in_range = at.variant == Up ? source >= limit : source <= limit;
  const uint32_t mask = frame.get<uint32_t>(at.operands[5]);
  frame.set(at.operands[0], value_in_lane(mask, frame.value(at.operands[2]), in_range ? source : lane));
  frame.set(at.operands[1], in_range);
  return at.next();
}

// Calls visit(lane, its value) for each member that has not returned, and gives their mask.
template <class T, class Visit>
uint32_t for_each_member(const Operand &value, const Operand &members, Frame &frame, Visit visit) {
  const uint32_t mask = frame.get<uint32_t>(members), present = static_cast<uint32_t>(detail::ballot(mask, true));
  for (int lane = 0; lane < lanes; lane++)
    if (present >> lane & 1) visit(lane, from_bits<T>(value_in_lane(mask, frame.value(value), lane)));
  return present;
}

// Its operands are `result, all are equal, value, members`.
template <class T> const Instruction *match(const Instruction &at, Frame &frame) {
  uint32_t equal = 0;
  const uint32_t present = for_each_member<T>(at.operands[2], at.operands[3], frame, [&](int lane, T value) {
    equal |= uint32_t{value == frame.get<T>(at.operands[2])} << lane;
  });
  frame.set(at.operands[0], at.variant == Any || equal == present ? equal : 0);
  frame.set(at.operands[1], equal == present);
  return at.next();
}

template <class T> const Instruction *reduce(const Instruction &at, Frame &frame) {
  std::optional<T> result;
  for_each_member<T>(at.operands[1], at.operands[2], frame, [&](int, T b) {
    const T a = result.value_or(b), sum = from_bits<T>(to_bits(a) + to_bits(b));
    const T results[] = {sum, std::min(a, b), std::max(a, b), a & b, a | b, a ^ b};
    result = result ? results[at.variant] : b;
  });
  frame.set(at.operands[0], to_bits(*result));
  return at.next();
}

const Instruction *active_lanes(const Instruction &at, Frame &frame) {
  return frame.set(at.operands[0], detail::active_lanes()), at.next();
}

const Instruction *sleep(const Instruction &at, Frame &) { return detail::sleep(), at.next(); }

// The result of these two may come with a predicate.
void add_missing_predicate(Statement &statement) {
  std::vector<Operand> &operands = statement.instruction.operands;
  if (!operands.empty() && statement.groups[0] == 1) operands.insert(operands.begin() + 1, {Sink, 0});
}

Choice choose_among_lanes(Statement &statement, Type type) {
  const auto with_variant = [&](std::initializer_list<Token> names, unsigned first, Choice choice) {
    const int found = statement.take_one_of(names);
    statement.instruction.variant = first + static_cast<unsigned>(found);
    return found < 0 ? Choice{} : choice;
  };
  if (statement.opcode == "vote") return with_variant({".all", ".any", ".uni", ".ballot"}, All, {vote, 3});
  if (statement.opcode == "redux" && type.is_integer())
    return with_variant({".add", ".min", ".max", ".and", ".or", ".xor"}, 0,
                        {type.kind == Type::Kind::Signed ? reduce<int32_t> : reduce<uint32_t>, 3});
  add_missing_predicate(statement);
  if (statement.opcode == "shfl") return with_variant({".up", ".down", ".bfly", ".idx"}, Up, {shuffle, 6});
  if (statement.opcode != "match") return {};
  return with_variant({".all", ".any"}, All, {type.width == 32 ? match<uint32_t> : match<uint64_t>, 4});
}

} // namespace

Choice choose_meeting(Statement &statement) {
  if (statement.opcode == "bar" || statement.opcode == "barrier") return choose_barrier(statement);
  const std::optional<Type> type = statement.take_type();
  if (!type) return {};
  if (statement.opcode == "activemask") return {active_lanes, 1};
  if (statement.opcode == "nanosleep") return {sleep, 1};
  return statement.take(".sync") ? choose_among_lanes(statement, *type) : Choice{};
}

} // namespace offramp_sim::ptx
