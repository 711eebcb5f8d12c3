// One copy that a directive puts in its stream.
#pragma once

#include "support.h"

namespace offramp_host {

// A Look is a copy to the host for the runtime's own use. The profile leaves it out. A prefetch moves
// managed memory, whose address is both `to` and `from`.
enum class Move { ToDevice, ToHost, OnDevice, ToPeer, Zero, Pointer, Slot, Look, Prefetch, PrefetchBack };

struct Transfer {
  Move move;
  const char *name;
  Address to, from;
  size_t bytes;
  const void *allocation = nullptr; // Adjacent transfers within one allocation are joined.
  size_t rows = 1, to_pitch = 0, from_pitch = 0;
  int peer = 0;

  bool goes_to_host() const { return move == Move::ToHost || move == Move::Look; }
  // From the first row to the last, for a copy to or from the host.
  Range host() const {
    const Address first = goes_to_host() ? to : from;
    return {first, first + (rows - 1) * (goes_to_host() ? to_pitch : from_pitch) + bytes};
  }
};

} // namespace offramp_host
