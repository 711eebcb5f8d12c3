#include "profile.h"

#include <chrono>

namespace offramp_host::profile {
namespace {

// Work whose events have not been read yet.
struct Timing {
  Site site;
  double *row_milliseconds, *directive_milliseconds;
  Slice slice; // It begins when the host queued it.
  GPU(Event_t) start, end;
};

// An event whose place on the timeline is known. The vendors tell only the time between two events of one device.
struct Origin {
  GPU(Event_t) event = nullptr;
  double milliseconds = 0;
};

struct Profile {
  const std::chrono::steady_clock::time_point birth = std::chrono::steady_clock::now();
  std::mutex mutex;
  Results results;
  std::vector<Timing> timings;
  std::map<const Stream *, int> stream_numbers;
  bool exiting = false;

  std::mutex reading; // Taken before `mutex`.
  std::map<int, Origin> origins;
};

double between(const Site &site, GPU(Event_t) first, GPU(Event_t) second) {
  float milliseconds;
  check(site, GPU(EventElapsedTime)(&milliseconds, first, second), "time", site.name);
  return milliseconds;
}

// The slice with the device's own times. Frees the events, unless one becomes the origin.
Slice measure(const Timing &timing, Origin &origin) {
  // The vendors' times are floats, which are too coarse far from the origin.
  constexpr double farthest_milliseconds = 1000;
  const Site &site = timing.site;
  Slice slice = timing.slice;
  check(site, GPU(EventSynchronize)(timing.end), "time", site.name);
  slice.milliseconds = between(site, timing.start, timing.end);
  if (origin.event) slice.begin_milliseconds = origin.milliseconds + between(site, origin.event, timing.start);
  GPU(Event_t) spent = timing.start;
  if (!origin.event || slice.begin_milliseconds > origin.milliseconds + farthest_milliseconds) {
    std::swap(spent, origin.event);
    origin.milliseconds = slice.begin_milliseconds;
  }
  if (spent) check(site, GPU(EventDestroy)(spent), "time", site.name);
  check(site, GPU(EventDestroy)(timing.end), "time", site.name);
  return slice;
}

// Waits for the work, so the profile's lock is not held meanwhile.
void read(const std::vector<Timing> &timings) {
  constexpr size_t most_slices = 200000;
  if (timings.empty()) return;
  Profile &profile = immortal<Profile>();
  Lock reading(profile.reading);
  for (const Timing &timing : timings) {
    const Slice slice = measure(timing, profile.origins[timing.slice.device]);
    Lock lock(profile.mutex);
    *timing.row_milliseconds += slice.milliseconds;
    *timing.directive_milliseconds += slice.milliseconds;
    if (profile.results.timeline.size() < most_slices)
      profile.results.timeline.push_back(slice);
    else
      profile.results.slices_left_out++;
  }
}

Key key_of(const Site &site, const char *name, const char *direction = "") {
  return {site.file ? site.file : "", site.line, name, direction};
}

// `tally` adds the work to its row and to its directive's.
template <class Tally>
void count(const Site &directive, const Key &key, Stream &stream, GPU(Event_t) start, size_t bytes, Tally tally) {
  constexpr size_t most_unread = 1024;
  const GPU(Event_t) end = start_timing(directive, stream);
  Profile &profile = immortal<Profile>();
  const std::chrono::duration<double, std::milli> now = std::chrono::steady_clock::now() - profile.birth;
  std::vector<Timing> due;
  {
    Lock lock(profile.mutex);
    const bool is_copy = *key.direction;
    auto &[lasting_key, row] = *(is_copy ? profile.results.transfers : profile.results.kernels).try_emplace(key).first;
    DirectiveTotals &totals = profile.results.directives[key_of(directive, directive.name)];
    row.count++;
    row.bytes += bytes;
    tally(row, totals);
    const int number = profile.stream_numbers.try_emplace(&stream, profile.stream_numbers.size() + 1).first->second;
    profile.timings.push_back({directive, &row.milliseconds,
                               is_copy ? &totals.copy_milliseconds : &totals.kernel_milliseconds,
                               Slice{&lasting_key, bytes, stream.device, number, now.count(), 0}, start, end});
    if (profile.exiting || profile.timings.size() >= most_unread) due.swap(profile.timings);
  }
  read(due);
}

// Runs after the destructors of static objects, whose directives count too.
__attribute__((destructor)) void report_at_exit() {
  if (!is_first_copy() || !environment().profile) return;
  Profile &profile = immortal<Profile>();
  Lock lock(profile.mutex);
  report(profile.results, environment().profile);
}

} // namespace

GPU(Event_t) start_timing(const Site &site, Stream &stream) {
  if (!environment().profile) return nullptr;
  GPU(Event_t) event;
  check(site, GPU(EventCreateWithFlags)(&event, GPU(EventDefault)), "create an event");
  check(site, GPU(EventRecord)(event, stream.handle), "record an event");
  return event;
}

const char *direction_of(Move move) {
  switch (move) {
  case Move::ToDevice: return "to device";
  case Move::ToHost: return "to host";
  case Move::OnDevice:
  case Move::ToPeer: return "device to device";
  case Move::Pointer: return "attach";
  case Move::Prefetch: return "prefetch";
  case Move::PrefetchBack: return "prefetch back";
  case Move::Zero:
  case Move::Look:
  case Move::Slot: break;
  }
  return nullptr;
}

void count_launch(const Site &directive, const Site &kernel, const void *handle, Stream &stream, GPU(Event_t) start,
                  unsigned teams, unsigned threads) {
  count(directive, key_of(kernel, kernel.name), stream, start, 0, [&](Totals &row, DirectiveTotals &totals) {
    row.teams = teams;
    row.threads = threads;
    row.handles.insert(handle);
    totals.launches++;
    totals.handles.insert(handle);
  });
}

void count_transfer(const Site &directive, Stream &stream, GPU(Event_t) start, const Transfer &transfer, size_t bytes) {
  const Key key = key_of(directive, transfer.name, direction_of(transfer.move));
  count(directive, key, stream, start, bytes, [&](Totals &, DirectiveTotals &totals) {
    if (transfer.move == Move::ToHost) totals.bytes_to_host += bytes;
    if (transfer.move == Move::ToDevice || transfer.move == Move::Pointer) totals.bytes_to_device += bytes;
  });
}

void finish_timings() {
  Profile &profile = immortal<Profile>();
  std::vector<Timing> due;
  {
    Lock lock(profile.mutex);
    profile.exiting = true;
    due.swap(profile.timings);
  }
  read(due);
}

} // namespace offramp_host::profile
