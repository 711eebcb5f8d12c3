// The host memory that an array takes. What lies in the gaps between its elements belongs to others.
#pragma once

#include "support.h"

#include <memory>
#include <vector>

namespace offramp_host {

struct Repeat {
  size_t count, pitch;

  bool operator==(const Repeat &other) const { return count == other.count && pitch == other.pitch; }
};

// Runs of `bytes` bytes. `repeats` are innermost first, and each pitch is at least what one repeat spans.
struct Spacing {
  size_t bytes;
  std::vector<Repeat> repeats;
};

using SpacingRef = std::shared_ptr<const Spacing>;

struct Footprint {
  Footprint(Range over, const Spacing *with = nullptr) : span(over), spacing(with) {}

  bool meets(const Footprint &other) const;
  bool contains(const Footprint &other) const;

  Range span;
  const Spacing *spacing; // Null if it has no gaps.

private:
  // The first run that ends after `address`, which must lie before the end of the span.
  Range run_from(Address address) const;
  bool is_out_of_step(const Footprint &other) const;
};

} // namespace offramp_host
