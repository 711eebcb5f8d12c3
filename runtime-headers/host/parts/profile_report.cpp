// The profile as a table, or as JSON that is also a trace in Chrome's format.
#include "profile.h"

#include <cerrno>
#include <string>
#include <unistd.h>

namespace offramp_host::profile {
namespace {

void print_place(const Key &key) {
  key.line ? std::fprintf(stderr, "  %s (%s:%d)\n", key.name, key.file, key.line)
           : std::fprintf(stderr, "  %s\n", key.name);
}

void print_table(const Results &results) {
  flockfile(stderr);
  std::fprintf(stderr, "offramp profile\n%10s %12s %12s %16s %16s  directive\n", "launches", "kernel ms", "copy ms",
               "bytes to device", "bytes to host");
  for (const auto &[key, totals] : results.directives) {
    std::fprintf(stderr, "%10zu %12.3f %12.3f %16zu %16zu", totals.launches, totals.kernel_milliseconds,
                 totals.copy_milliseconds, totals.bytes_to_device, totals.bytes_to_host);
    print_place(key);
  }
  std::fprintf(stderr, "\n%10s %12s %12s %16s  kernel\n", "launches", "ms", "teams", "threads");
  for (const auto &[key, totals] : results.kernels) {
    std::fprintf(stderr, "%10zu %12.3f %12u %16u", totals.count, totals.milliseconds, totals.teams, totals.threads);
    print_place(key);
  }
  print_counters(results.kernels);
  print_migration(results.directives);
  std::fprintf(stderr, "\n%10s %12s %12s %16s  variable\n", "copies", "ms", "bytes", "direction");
  for (const auto &[key, totals] : results.transfers) {
    std::fprintf(stderr, "%10zu %12.3f %12zu %16s", totals.count, totals.milliseconds, totals.bytes, key.direction);
    print_place(key);
  }
  funlockfile(stderr);
}

// The length of the well-formed UTF-8 sequence of several bytes at `text`, or 0.
size_t multibyte_length(const unsigned char *text) {
  const unsigned lead = text[0];
  if (lead < 0xC2 || lead > 0xF4) return 0;
  const size_t length = lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4;
  const unsigned low = lead == 0xE0 ? 0xA0 : lead == 0xF0 ? 0x90 : 0x80;
  const unsigned high = lead == 0xED ? 0x9F : lead == 0xF4 ? 0x8F : 0xBF;
  if (text[1] < low || text[1] > high) return 0;
  for (size_t index = 2; index < length; index++)
    if ((text[index] & 0xC0) != 0x80) return 0;
  return length;
}

// Bytes that are not UTF-8 are read as Latin-1.
void write_string(std::FILE *out, const char *string) {
  std::fputc('"', out);
  for (auto *text = reinterpret_cast<const unsigned char *>(string); *text;) {
    const size_t length = multibyte_length(text);
    if (length)
      std::fwrite(text, 1, length, out);
    else if (*text < 0x20 || *text >= 0x7F)
      std::fprintf(out, "\\u%04x", *text);
    else
      std::fprintf(out, *text == '"' || *text == '\\' ? "\\%c" : "%c", *text);
    text += std::max<size_t>(length, 1);
  }
  std::fputc('"', out);
}

// Numbers are written as integers, because the program's locale may print a decimal comma.
long long nanoseconds(double milliseconds) { return static_cast<long long>(std::max(milliseconds, 0.0) * 1e6); }

void write_key(std::FILE *out, const Key &key) {
  std::fputs("\"name\": ", out);
  write_string(out, key.name);
  std::fputs(", \"file\": ", out);
  write_string(out, key.file);
  std::fprintf(out, ", \"line\": %d", key.line);
}

void write_fields(std::FILE *out, const Key &, const DirectiveTotals &totals) {
  std::fprintf(out, "\"launches\": %zu, \"kernel_nanoseconds\": %lld, \"copy_nanoseconds\": %lld, ", totals.launches,
               nanoseconds(totals.kernel_milliseconds), nanoseconds(totals.copy_milliseconds));
  std::fprintf(out, "\"bytes_to_device\": %zu, \"bytes_to_host\": %zu", totals.bytes_to_device, totals.bytes_to_host);
  write_migration(out, totals);
}

void write_fields(std::FILE *out, const Key &key, const Totals &totals) {
  if (*key.direction)
    std::fprintf(out, "\"direction\": \"%s\", \"copies\": %zu, \"bytes\": %zu", key.direction, totals.count,
                 totals.bytes);
  else
    std::fprintf(out, "\"launches\": %zu, \"teams\": %u, \"threads\": %u", totals.count, totals.teams, totals.threads);
  std::fprintf(out, ", \"nanoseconds\": %lld", nanoseconds(totals.milliseconds));
  if (!*key.direction) write_counters(out, totals);
}

template <class Row> void write_list(std::FILE *out, const char *name, const std::map<Key, Row> &rows) {
  std::fprintf(out, ",\n  \"%s\": [", name);
  const char *separator = "";
  for (const auto &[key, row] : rows) {
    std::fprintf(out, "%s\n    {", separator);
    write_key(out, key);
    std::fputs(", ", out);
    write_fields(out, key, row);
    std::fputc('}', out);
    separator = ",";
  }
  std::fputs("\n  ]", out);
}

// A viewer shows each device as a process, and each of its streams as a thread.
void write_timeline(std::FILE *out, const std::vector<Slice> &timeline) {
  constexpr const char *track =
      "\n    {\"ph\": \"M\", \"name\": \"%s_name\", \"pid\": %d, \"tid\": %d, \"args\": {\"name\": \"%s %d\"}},";
  std::fputs("  \"traceEvents\": [", out);
  std::set<int> streams;
  for (const Slice &slice : timeline) {
    const int process = slice.device + 1;
    if (!streams.empty()) std::fputc(',', out);
    if (streams.insert(slice.stream).second) {
      std::fprintf(out, track, "process", process, slice.stream, "device", slice.device);
      std::fprintf(out, track, "thread", process, slice.stream, "stream", slice.stream);
    }
    const Key &key = *slice.key;
    const long long begin = nanoseconds(slice.begin_milliseconds), length = nanoseconds(slice.milliseconds);
    std::fprintf(out, "\n    {\"ph\": \"X\", \"pid\": %d, \"tid\": %d, \"ts\": %lld.%03lld, \"dur\": %lld.%03lld, ",
                 process, slice.stream, begin / 1000, begin % 1000, length / 1000, length % 1000);
    std::fprintf(out, "\"cat\": \"%s\", \"name\": ", *key.direction ? key.direction : "kernel");
    write_string(out, key.name);
    std::fputs(", \"args\": {\"file\": ", out);
    write_string(out, key.file);
    std::fprintf(out, ", \"line\": %d, \"bytes\": %zu}}", key.line, slice.bytes);
  }
  std::fputs("\n  ]", out);
}

// The timeline comes first, because a viewer may stop at the first key that it does not know.
bool write_json(const Results &results, const char *path) {
  std::FILE *out = std::fopen(path, "wx");
  if (!out) return false;
  std::fputs("{\n", out);
  write_timeline(out, results.timeline);
  write_list(out, "directives", results.directives);
  write_list(out, "kernels", results.kernels);
  write_list(out, "transfers", results.transfers);
  std::fprintf(out, ",\n  \"events_left_out\": %zu\n}\n", results.slices_left_out);
  const bool written = !std::ferror(out);
  return std::fclose(out) == 0 && written;
}

const char *rank() {
  for (const char *name : {"OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK", "SLURM_PROCID"})
    if (const char *value = std::getenv(name)) return value;
  return "0";
}

// `%p` becomes the process's number and `%r` its MPI rank, so that ranks do not replace each other's files.
std::string file_name(const char *pattern) {
  std::string name;
  for (const char *next = pattern; *next; next++) {
    if (next[0] == '%' && (next[1] == 'p' || next[1] == 'r'))
      name += *++next == 'p' ? std::to_string(getpid()) : rank();
    else
      name += *next;
  }
  return name;
}

void replace_file(const Results &results, const std::string &path) {
  const std::string temporary = path + '.' + std::to_string(getpid()) + ".tmp";
  if (write_json(results, temporary.c_str()) && std::rename(temporary.c_str(), path.c_str()) == 0) return;
  const char *reason = std::strerror(errno);
  std::remove(temporary.c_str());
  fail(routine("OFFRAMP_PROFILE"), "cannot write '%s': %s", path.c_str(), reason);
}

} // namespace

void report(const Results &results, const char *setting) {
  const char *suffix = std::strrchr(setting, '.');
  const bool is_file = suffix && std::strcmp(suffix, ".json") == 0;
  is_file ? replace_file(results, file_name(setting)) : print_table(results);
}

} // namespace offramp_host::profile
