#include "fat_binary.h"

#include "../report.h"
#include "../settings.h"

#include <string.h>

namespace offramp_sim::ptx {
namespace {

// As CUDA's fatbinary_section.h declares it.
struct Wrapper {
  static constexpr int expected_magic = 0x466243b1, linked_version = 2;
  int magic, version;
  const char *binary;
  const char *const *binaries_before_link; // Ends with null.
};

// NVIDIA does not document these two. They are as nvcc 12 and 13 write them.
struct Header {
  static constexpr uint32_t expected_magic = 0xba55ed50;
  uint32_t magic;
  uint16_t version, header_bytes;
  uint64_t bytes;
};

struct Entry {
  static constexpr uint16_t ptx = 1;
  uint16_t kind, version;
  uint32_t header_bytes;
  uint64_t bytes;
  uint32_t compressed_bytes, options, code_version, arch;
};

// As the driver does, it takes the PTX for the newest chip that is not newer than the device.
std::string_view module_in(const char *binary) {
  const Header &header = *reinterpret_cast<const Header *>(binary);
  if (header.magic != Header::expected_magic) stop("cannot read the device code that this nvcc has written");
  const Chip &chip = settings().chip;
  const Entry *best = nullptr;
  for (const char *at = binary + header.header_bytes, *end = at + header.bytes; at < end;) {
    const Entry &entry = *reinterpret_cast<const Entry *>(at);
    const bool fits = entry.kind == Entry::ptx && entry.arch <= static_cast<uint32_t>(10 * chip.major + chip.minor);
    if (fits && !entry.compressed_bytes && (!best || entry.arch > best->arch)) best = &entry;
    at += entry.header_bytes + entry.bytes;
  }
  if (!best) return {};
  const char *text = reinterpret_cast<const char *>(best) + best->header_bytes;
  return {text, strnlen(text, best->bytes)};
}

} // namespace

std::vector<std::string_view> modules_in(const void *registered) {
  const Wrapper &wrapper = *static_cast<const Wrapper *>(registered);
  if (wrapper.magic != Wrapper::expected_magic) stop("cannot read the device code that this nvcc has written");
  if (wrapper.version != Wrapper::linked_version) return {module_in(wrapper.binary)};
  std::vector<std::string_view> modules;
  for (const char *const *each = wrapper.binaries_before_link; *each; each++) modules.push_back(module_in(*each));
  return modules;
}

} // namespace offramp_sim::ptx
