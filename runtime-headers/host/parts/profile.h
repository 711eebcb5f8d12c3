// OFFRAMP_PROFILE: what each directive launched and copied, reported when the program ends.
#pragma once

#include "stream.h"
#include "transfer.h"

#include <set>

namespace offramp_host::profile {

// ---- profile.cpp ----

// Null unless the program is being profiled.
GPU(Event_t) start_timing(const Site &site, Stream &stream);
// Called right after the work is queued. They take over `start`.
void count_launch(const Site &directive, const Site &kernel, const void *handle, Stream &stream, GPU(Event_t) start,
                  unsigned teams, unsigned threads);
void count_transfer(const Site &directive, Stream &stream, GPU(Event_t) start, const Transfer &transfer, size_t bytes);

// The direction under which the profile lists a move, or null if it leaves the move out.
const char *direction_of(Move move);

// Reads the outstanding events while the vendor's runtime is still there. Later work is timed at once.
void finish_timings();

// ---- profile_report.cpp ----

// `direction` is empty except for a transfer, and `file` for a routine.
struct Key {
  const char *file;
  int line;
  const char *name, *direction;

  bool operator<(const Key &other) const {
    if (int order = std::strcmp(file, other.file)) return order < 0;
    if (line != other.line) return line < other.line;
    if (int order = std::strcmp(name, other.name)) return order < 0;
    return std::strcmp(direction, other.direction) < 0;
  }
};

struct Totals {
  size_t count = 0, bytes = 0;
  double milliseconds = 0;
  unsigned teams = 0, threads = 0; // Of the last launch.
  std::set<const void *> handles;  // A template has a kernel for each instance.
};

struct DirectiveTotals {
  size_t launches = 0, bytes_to_device = 0, bytes_to_host = 0;
  double kernel_milliseconds = 0, copy_milliseconds = 0;
  std::set<const void *> handles;
};

// One launch or copy on the timeline.
struct Slice {
  const Key *key;
  size_t bytes;
  int device, stream;
  double begin_milliseconds, milliseconds;
};

struct Results {
  std::map<Key, DirectiveTotals> directives;
  std::map<Key, Totals> kernels, transfers;
  std::vector<Slice> timeline;
  size_t slices_left_out = 0;
};

// `setting` is the variable's value.
void report(const Results &results, const char *setting);

// ---- profile_counters.cpp: what only the simulator can count ----

void print_counters(const std::map<Key, Totals> &kernels);
void print_migration(const std::map<Key, DirectiveTotals> &directives);
// Each field follows a comma.
void write_counters(std::FILE *out, const Totals &kernel);
void write_migration(std::FILE *out, const DirectiveTotals &directive);

} // namespace offramp_host::profile
