// The simulator's counters in the profile. A GPU has none.
#include "managed.h"
#include "profile.h"

#ifdef OFFRAMP_ON_SIMULATOR
#include <offramp_sim_counters.h>
#endif

namespace offramp_host::profile {

#ifdef OFFRAMP_ON_SIMULATOR

#ifdef OFFRAMP_CUDA_SIM
constexpr bool counts_instructions = true;
#else
constexpr bool counts_instructions = false;
#endif

static offramp_sim::KernelCounts counts_of(const std::set<const void *> &handles) {
  offramp_sim::KernelCounts sum{};
  for (const void *handle : handles) sum += offramp_sim::kernel_counts(handle);
  return sum;
}

void print_counters(const std::map<Key, Totals> &kernels) {
  constexpr unsigned sector_bytes = 32;
  bool has_sample = false;
  std::fprintf(stderr, "\n%10s %12s %6s %15s %10s %10s%s  simulated kernel\n", "requests", "sectors", "used",
               "bank conflicts", "atomics", "barriers", counts_instructions ? "   instructions" : "");
  for (const auto &[key, totals] : kernels) {
    const offramp_sim::KernelCounts counts = counts_of(totals.handles);
    const unsigned long long used = counts.sectors ? 100 * counts.bytes_used / (sector_bytes * counts.sectors) : 100;
    std::fprintf(stderr, "%10llu %12llu %5llu%% %15llu %10llu %10llu", counts.requests, counts.sectors, used,
                 counts.bank_conflicts, counts.atomics, counts.barriers);
    if (counts_instructions) std::fprintf(stderr, " %14llu", counts.instructions);
    std::fprintf(stderr, "  %s (%s:%d)%s\n", key.name, key.file, key.line, counts.is_sample ? " *" : "");
    has_sample |= counts.is_sample;
  }
  if (has_sample)
    std::fputs("* The first four columns are a sample; OFFRAMP_SIM_COUNT=all counts everything.\n", stderr);
}

void write_counters(std::FILE *out, const Totals &kernel) {
  const offramp_sim::KernelCounts counts = counts_of(kernel.handles);
  std::fprintf(out, ", \"requests\": %llu, \"sectors\": %llu, \"bytes_used\": %llu, \"bank_conflicts\": %llu",
               counts.requests, counts.sectors, counts.bytes_used, counts.bank_conflicts);
  std::fprintf(out, ", \"sampled\": %s, \"atomics\": %llu, \"barriers\": %llu", counts.is_sample ? "true" : "false",
               counts.atomics, counts.barriers);
  if (counts_instructions) std::fprintf(out, ", \"instructions\": %llu", counts.instructions);
}

void print_migration(const std::map<Key, DirectiveTotals> &directives) {
  if (!heap_is_managed()) return;
  std::fprintf(stderr, "\n%23s %29s  managed memory that would migrate\n", "bytes to device", "bytes back to host");
  for (const auto &[key, totals] : directives) {
    const offramp_sim::KernelCounts counts = counts_of(totals.handles);
    if (!totals.launches) continue;
    std::fprintf(stderr, "%23llu %29llu  %s (%s:%d)\n", counts.migrated_to_device, counts.migrated_to_host, key.name,
                 key.file, key.line);
  }
}

void write_migration(std::FILE *out, const DirectiveTotals &directive) {
  if (!heap_is_managed()) return;
  const offramp_sim::KernelCounts counts = counts_of(directive.handles);
  std::fprintf(out, ", \"bytes_migrated_to_device\": %llu, \"bytes_migrated_to_host\": %llu", counts.migrated_to_device,
               counts.migrated_to_host);
}

#else

void print_counters(const std::map<Key, Totals> &) {}
void write_counters(std::FILE *, const Totals &) {}
void print_migration(const std::map<Key, DirectiveTotals> &) {}
void write_migration(std::FILE *, const DirectiveTotals &) {}

#endif

} // namespace offramp_host::profile
