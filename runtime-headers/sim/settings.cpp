#include "settings.h"

#include "report.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

namespace offramp_sim {
namespace {

constexpr size_t KiB = 1024;

Chip amd_chip(const char *name) {
  const size_t shared = (strncmp(name, "gfx950", 6) == 0 ? 160 : 64) * KiB;
  return {name, true, 9, name[4] - '0', 64, 2048, shared, shared, 4096};
}

Chip nvidia_chip(const char *name) {
  const int number = atoi(name + strlen("sm_"));
  Chip chip{name, false, number / 10, number % 10, 32, 2048, 48 * KiB, 48 * KiB, 32764};
  switch (number) {
  case 70:
  case 72: chip.shared_opt_in_bytes = 96 * KiB; break;
  case 75: chip.shared_opt_in_bytes = 64 * KiB, chip.threads_per_multiprocessor = 1024; break;
  case 80:
  case 87: chip.shared_opt_in_bytes = 163 * KiB; break;
  case 90:
  case 100:
  case 103: chip.shared_opt_in_bytes = 227 * KiB; break;
  default:
    if (number > 80) chip.shared_opt_in_bytes = 99 * KiB, chip.threads_per_multiprocessor = 1536;
  }
  return chip;
}

const char *variable(const char *name) {
  const char *text = getenv(name);
  return text && *text ? text : nullptr;
}

// Returns what follows the digits, or null if there are none or too many.
const char *parse_digits(const char *text, uint64_t &value) {
  if (*text < '0' || *text > '9') return nullptr;
  char *rest;
  errno = 0;
  value = strtoull(text, &rest, 10);
  return errno ? nullptr : rest;
}

uint64_t number(const char *name, uint64_t fallback, uint64_t most) {
  const char *text = variable(name);
  if (!text) return fallback;
  uint64_t value;
  const char *rest = parse_digits(text, value);
  if (!rest || *rest || value > most)
    stop("%s is '%s'; it must be a number from 0 to %llu", name, text, static_cast<unsigned long long>(most));
  return value;
}

size_t memory_size(const char *name, size_t fallback) {
  const char *text = variable(name);
  if (!text) return fallback;
  uint64_t value;
  const char *rest = parse_digits(text, value);
  int shift = 0;
  if (const char *units = "KMG", *unit = rest && *rest ? strchr(units, *rest) : nullptr; unit)
    shift = 10 * static_cast<int>(unit - units + 1), rest++;
  if (!rest || *rest || value == 0 || value > uint64_t{1} << (40 - shift))
    stop("%s is '%s'; it must be a size of at most 1024G, such as 65536, 512M or 16G", name, text);
  return value << shift;
}

Counting counting() {
  const char *text = variable("OFFRAMP_SIM_COUNT");
  if (!text) return variable("OFFRAMP_PROFILE") ? Counting::Sample : Counting::None;
  if (strcmp(text, "none") == 0) return Counting::None;
  if (strcmp(text, "sample") == 0) return Counting::Sample;
  if (strcmp(text, "all") != 0) stop("OFFRAMP_SIM_COUNT is '%s'; it must be none, sample or all", text);
  return Counting::All;
}

Settings read_settings() {
  Settings read{};
  read.chip = strncmp(chip_name, "gfx", 3) == 0 ? amd_chip(chip_name) : nvidia_chip(chip_name);
  read.devices = static_cast<int>(number("OFFRAMP_SIM_DEVICES", 2, max_devices));
  read.memory_bytes = memory_size("OFFRAMP_SIM_MEMORY", size_t{8} << 30);
  read.races = number("OFFRAMP_SIM_RACES", 0, 1);
  read.unified = number("OFFRAMP_SIM_UNIFIED", 1, 1);
  read.concurrent_managed = number("OFFRAMP_SIM_CONCURRENT_MANAGED", 1, 1);
  read.profiled = variable("OFFRAMP_PROFILE") && strcmp(variable("OFFRAMP_PROFILE"), "0") != 0;
  read.seeded = variable("OFFRAMP_SIM_SEED");
  read.seed = number("OFFRAMP_SIM_SEED", 0, UINT64_MAX);
  read.counting = counting();
  return read;
}

} // namespace

const Settings &settings() {
  static const Settings once = read_settings();
  return once;
}

// SplitMix64, so that a seed means the same schedule with every C++ library.
uint64_t random_below(uint64_t limit) {
  static uint64_t state = settings().seed;
  uint64_t bits = state += 0x9e3779b97f4a7c15;
  bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
  return static_cast<uint64_t>(static_cast<__uint128_t>(bits ^ bits >> 31) * limit >> 64);
}

} // namespace offramp_sim
