#include "footprint.h"

#include <numeric>

namespace offramp_host {

Range Footprint::run_from(Address address) const {
  if (!spacing) return span;
  Address first = span.begin;
  size_t extent = span.bytes();
  for (auto repeat = spacing->repeats.rbegin(); repeat != spacing->repeats.rend(); ++repeat) {
    extent -= (repeat->count - 1) * repeat->pitch;
    if (address >= first + extent) first += ((address - first - extent) / repeat->pitch + 1) * repeat->pitch;
  }
  return {first, first + spacing->bytes};
}

// Settles the common case, such as two rows of a matrix, without walking the runs.
bool Footprint::is_out_of_step(const Footprint &other) const {
  if (!spacing || !other.spacing) return false;
  size_t period = 0;
  for (const Spacing *own : {spacing, other.spacing})
    for (const Repeat &repeat : own->repeats) period = std::gcd(period, repeat.pitch);
  const size_t lead = (other.span.begin % period + period - span.begin % period) % period;
  return lead >= spacing->bytes && lead + other.spacing->bytes <= period;
}

bool Footprint::meets(const Footprint &other) const {
  if (!span.overlaps(other.span) || is_out_of_step(other)) return false;
  if (!spacing && !other.spacing) return true;
  const Range common = span.clipped(other.span);
  for (Address at = common.begin; at < common.end;) {
    const Range own = run_from(at), theirs = other.run_from(at);
    if (own.overlaps(theirs)) return true;
    at = std::max(own.begin, theirs.begin);
  }
  return false;
}

bool Footprint::contains(const Footprint &other) const {
  if (!span.contains(other.span)) return false;
  if (!spacing) return true;
  if (other.spacing && span.begin == other.span.begin && spacing->bytes == other.spacing->bytes &&
      spacing->repeats == other.spacing->repeats)
    return true;
  for (Address at = other.span.begin; at < other.span.end;) {
    const Range theirs = other.run_from(at);
    at = std::max(at, theirs.begin);
    const Range own = run_from(at);
    if (own.begin > at) return false;
    at = own.end;
  }
  return true;
}

} // namespace offramp_host
