// Where threads wait for each other: the block's barrier, and operations among the lanes of a warp.
#include "counters.h"
#include "memory.h"
#include "races.h"
#include "scheduler.h"

#include <string.h>

namespace offramp_sim {
namespace {

struct Barrier {
  Thread *first;
  Site site;
  unsigned arrived, votes;
} barrier;

// On AMD a ballot or shuffle names no lanes: it takes those that are executing it.
constexpr Lanes active = 0;

const char *name_wait(const Thread &thread) {
  switch (thread.wait) {
  case Wait::Barrier: return "barrier";
  case Wait::Ballot: return "vote";
  case Wait::Shuffle: return "shuffle";
  default: return "warp barrier";
  }
}

Thread &first_lane(unsigned warp, Lanes lanes) {
  return grid.lane_of(warp, static_cast<unsigned>(__builtin_ctzll(lanes)));
}

void wait_at(Thread &thread, Wait wait, Caller caller) {
  thread.wait = wait;
  thread.caller = caller;
  thread.lock_wanted = 0;
}

void resume(Thread &thread, unsigned long long result) {
  thread.wait = Wait::Nothing;
  thread.received = result;
  wake(thread);
}

// ---- The block's barrier ----

bool same_site(Site a, Site b) { return a.line == b.line && (a.file == b.file || strcmp(a.file, b.file) == 0); }

[[noreturn]] void report_two_barriers(const Thread &thread) {
  const Thread &other = *barrier.first;
  report_error(thread.trace(thread.caller), "divergent barrier: %s waits here", name_thread(thread).chars);
  report_note(other.trace(other.caller), "%s waits at this other barrier", name_thread(other).chars);
  end_report();
}

// Both vendors drop a whole warp that has returned from the barrier's count. Part of a warp is another matter.
[[noreturn]] void report_split_warp(unsigned index) {
  const Warp &warp = grid.warps[index];
  const Thread &waiting = first_lane(index, warp.live), &gone = first_lane(index, warp.all & ~warp.live);
  report_error(waiting.trace(waiting.caller), "divergent barrier: %s waits here", name_thread(waiting).chars);
  report_note(Trace{}, "%s, in the same warp, returned without reaching it", name_thread(gone).chars);
  end_report();
}

void release_barrier() {
  counters::barrier();
  if (grid.races) races::barrier();
  for (unsigned index = 0; index < grid.block_warps; index++) {
    Warp &warp = grid.warps[index];
    if (warp.live && warp.live != warp.all) report_split_warp(index);
    warp.at_barrier = 0;
    for_each_lane(index, warp.live, [](Thread &thread) { resume(thread, barrier.votes); });
  }
  barrier = {};
}

// ---- Warp operations ----

void release_lanes(unsigned warp, Lanes lanes) {
  if (grid.races) races::meeting(warp, lanes);
  grid.warps[warp].meeting &= ~lanes;
  if (first_lane(warp, lanes).wait == Wait::Shuffle) {
    for_each_lane(warp, lanes, [=](Thread &thread) {
      resume(thread, lanes >> thread.source_lane & 1 ? grid.lane_of(warp, thread.source_lane).offered : poison_bits);
    });
    return;
  }
  Lanes votes = 0;
  for_each_lane(warp, lanes, [&](Thread &thread) { votes |= thread.offered << thread.lane; });
  for_each_lane(warp, lanes, [=](Thread &thread) { resume(thread, votes); });
}

Lanes lanes_waiting(unsigned warp, Wait wait, Lanes mask) {
  Lanes found = 0;
  for_each_lane(warp, grid.warps[warp].meeting, [&](Thread &thread) {
    if (thread.wait == wait && thread.mask == mask) found |= thread.bit();
  });
  return found;
}

void release_if_complete(const Thread &thread) {
  const Warp &warp = grid.warps[thread.warp];
  const Lanes expected = thread.mask & warp.live;
  if (thread.mask == active || expected & ~warp.meeting) return;
  if (lanes_waiting(thread.warp, thread.wait, thread.mask) == expected) release_lanes(thread.warp, expected);
}

// The active lanes are known once no lane of the wave can move. Where the wave has diverged, votes go first: they are
// what divergent code uses, and its lanes may be on their way to the shuffle at which the others wait.
void release_active_lanes(unsigned index) {
  const Warp &warp = grid.warps[index];
  if (!grid.amd || !warp.meeting || warp.live & ~warp.meeting & ~warp.at_barrier) return;
  Lanes lanes = lanes_waiting(index, Wait::Ballot, active);
  if (!lanes) lanes = lanes_waiting(index, Wait::Shuffle, active);
  if (lanes) release_lanes(index, lanes);
}

unsigned long long meet(Thread &thread, Wait wait, Lanes mask, unsigned long long offered, Caller caller) {
  if (grid.amd && wait != Wait::Lanes) {
    mask = active;
  } else if (!(mask & thread.bit())) {
    report_error(thread.trace(caller), "%s is lane %u, which its own mask %#llx leaves out", name_thread(thread).chars,
                 thread.lane, mask);
    end_report();
  }
  wait_at(thread, wait, caller);
  thread.mask = mask;
  thread.offered = offered;
  grid.warps[thread.warp].meeting |= thread.bit();
  release_if_complete(thread);
  release_active_lanes(thread.warp);
  suspend(thread);
  return thread.received;
}

unsigned source_lane(detail::Shuffle kind, unsigned lane, unsigned operand, unsigned width) {
  const unsigned first = lane & ~(width - 1), position = lane - first;
  switch (kind) {
  case detail::Shuffle::Index: return first + (operand & (width - 1));
  case detail::Shuffle::Up: return operand <= position ? lane - operand : lane;
  case detail::Shuffle::Down: return operand < width - position ? lane + operand : lane;
  case detail::Shuffle::Xor: break;
  }
  return (lane ^ operand) < first + width ? lane ^ operand : lane;
}

} // namespace

void excuse_from_meetings(Thread &thread) {
  const Warp &warp = grid.warps[thread.warp];
  if (warp.meeting) {
    for_each_lane(thread.warp, warp.meeting, [](Thread &other) {
      if (other.wait != Wait::Nothing) release_if_complete(other);
    });
    release_active_lanes(thread.warp);
  }
  if (barrier.arrived && barrier.arrived == grid.live_threads) release_barrier();
}

// Nothing can run. The barrier would have opened if everyone were at it, so some warp operation lacks a lane.
void report_unmet_threads() {
  unsigned index = 0;
  while (!grid.warps[index].meeting) index++;
  const Thread &waiting = first_lane(index, grid.warps[index].meeting);
  const Lanes present = lanes_waiting(index, waiting.wait, waiting.mask);
  const Thread &absent = first_lane(index, waiting.mask & grid.warps[index].live & ~present);
  report_error(waiting.trace(waiting.caller), "deadlock: %s waits at this %s for the lanes %#llx",
               name_thread(waiting).chars, name_wait(waiting), waiting.mask);
  report_note(absent.trace(absent.caller), "%s is one of them, and waits at this other %s", name_thread(absent).chars,
              name_wait(absent));
  end_report();
}

int detail::barrier(bool predicate, Site site) {
  const OutsideKernel outside;
  Thread &thread = calling_thread(outside, OFFRAMP_SIM_CALLER);
  Barrier &state = offramp_sim::barrier;
  wait_at(thread, Wait::Barrier, OFFRAMP_SIM_CALLER);
  if (!state.arrived++) state.first = &thread, state.site = site;
  if (!same_site(state.site, site)) report_two_barriers(thread);
  state.votes += predicate;
  grid.warps[thread.warp].at_barrier |= thread.bit();
  release_active_lanes(thread.warp);
  if (state.arrived == grid.live_threads) release_barrier();
  suspend(thread);
  return static_cast<int>(thread.received);
}

void lockstep(unsigned long long mask) {
  const OutsideKernel outside;
  meet(calling_thread(outside, OFFRAMP_SIM_CALLER), Wait::Lanes, mask, 0, OFFRAMP_SIM_CALLER);
}

bool set_turn(bool has_turn) {
  const OutsideKernel outside;
  Thread &thread = calling_thread(outside, OFFRAMP_SIM_CALLER);
  const bool had_turn = thread.has_turn;
  thread.has_turn = has_turn;
  return had_turn;
}

void detail::sync_lanes(unsigned mask) {
  const OutsideKernel outside;
  meet(calling_thread(outside, OFFRAMP_SIM_CALLER), Wait::Lanes, mask, 0, OFFRAMP_SIM_CALLER);
}

unsigned long long detail::ballot(unsigned long long mask, bool predicate) {
  const OutsideKernel outside;
  return meet(calling_thread(outside, OFFRAMP_SIM_CALLER), Wait::Ballot, mask, predicate, OFFRAMP_SIM_CALLER);
}

// NVIDIA promises no convergence, so each lane is told that it is alone.
unsigned long long detail::active_lanes() {
  const OutsideKernel outside;
  Thread &thread = calling_thread(outside, OFFRAMP_SIM_CALLER);
  return grid.amd ? meet(thread, Wait::Ballot, active, true, OFFRAMP_SIM_CALLER) : thread.bit();
}

unsigned long long detail::shuffle(Shuffle kind, unsigned long long mask, unsigned long long bits, int operand,
                                   int width) {
  const OutsideKernel outside;
  Thread &thread = calling_thread(outside, OFFRAMP_SIM_CALLER);
  if (width < 1 || width > static_cast<int>(grid.warp_size) || width & (width - 1)) {
    report_error(thread.trace(OFFRAMP_SIM_CALLER), "a shuffle's width is %d; it must be a power of two up to %u", width,
                 grid.warp_size);
    end_report();
  }
  thread.source_lane = source_lane(kind, thread.lane, static_cast<unsigned>(operand), static_cast<unsigned>(width));
  return meet(thread, Wait::Shuffle, mask, bits, OFFRAMP_SIM_CALLER);
}

} // namespace offramp_sim
