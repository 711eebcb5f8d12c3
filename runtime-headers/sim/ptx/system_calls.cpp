// The functions that PTX expects of the driver: printing, assertions and the heap.
#include "../library.h"
#include "program.h"

#include <stdio.h>
#include <string.h>

namespace offramp_sim::ptx {
namespace {

template <class T> T at(uintptr_t address) { return *reinterpret_cast<const T *>(address); }

// It stops the program unless the thread may read all of it, or its first `most` bytes.
const char *checked_string(Frame &frame, uintptr_t address, size_t most = SIZE_MAX) {
  for (size_t length = 0; length < most; length++)
    if (check_read(frame, address + length, 1), !at<char>(address + length)) break;
  return reinterpret_cast<const char *>(address);
}

// A kernel's printf. The values lie in one buffer, each aligned for its type.
class Printer {
public:
  Printer(Frame &in, uintptr_t buffer) : frame(in), next(buffer) {}

  // Returns the number of values, as CUDA's does.
  int print(const char *format) {
    while (*format) {
      const size_t plain = strcspn(format, "%");
      fwrite(format, 1, plain, stdout);
      format += plain;
      if (*format) format = print_conversion(format);
    }
    return count;
  }

private:
  template <class T> T take() {
    next = round_up(next, sizeof(T)) + sizeof(T);
    check_read(frame, next - sizeof(T), sizeof(T));
    count++;
    return at<T>(next - sizeof(T));
  }

  // A width or a precision, with the value for any `*`.
  int read_number(const char *&format, int absent) {
    if (*format == '*') return format++, take<int>();
    char *end = const_cast<char *>(format);
    const int number = *format >= '0' && *format <= '9' ? static_cast<int>(strtol(format, &end, 10)) : absent;
    return format = end, number;
  }

  const char *print_conversion(const char *start) {
    const int flags = static_cast<int>(strspn(start + 1, "-+ #0"));
    const char *format = start + 1 + flags;
    const int width = read_number(format, 0), precision = *format == '.' ? read_number(++format, 0) : -1;
    const std::string_view size(format, strspn(format, "hlLzjt"));
    const char kind = *(format += size.size());
    const auto emit = [&](const char *with_size, auto value) {
      printf(text("%%%.*s*.*%s%c", flags, start + 1, with_size, kind).chars, width, precision, value);
    };
    if (kind == '%' || !kind)
      putchar('%');
    else if (strchr("aAeEfFgG", kind))
      emit("", take<double>());
    else if (kind == 's' || kind == 'p')
      emit("", read_pointer(kind, precision));
    else if (!strchr("cdiouxX", kind))
      fault(frame, "passes printf the conversion `%%%c`, which a GPU does not have", kind);
    else if (size.empty() || size[0] == 'h')
      emit(size.empty() ? "" : size.size() == 1 ? "h" : "hh", take<int>());
    else
      emit("ll", take<long long>());
    return format + (kind != 0);
  }

  const char *read_pointer(char kind, int precision) {
    const uintptr_t address = take<uintptr_t>();
    if (kind == 'p' || !address) return reinterpret_cast<const char *>(address);
    return checked_string(frame, address, precision < 0 ? SIZE_MAX : static_cast<size_t>(precision));
  }

  Frame &frame;
  uintptr_t next;
  int count = 0;
};

uint64_t print(Frame &frame, const uintptr_t *arguments) {
  const uintptr_t format = at<uintptr_t>(arguments[0]);
  return to_bits(format ? Printer(frame, at<uintptr_t>(arguments[1])).print(checked_string(frame, format)) : -1);
}

uint64_t allocate(Frame &, const uintptr_t *arguments) {
  return reinterpret_cast<uintptr_t>(heap_allocate(at<size_t>(arguments[0])));
}

uint64_t release(Frame &frame, const uintptr_t *arguments) {
  return heap_free(at<void *>(arguments[0]), frame.here), 0;
}

uint64_t fail(Frame &frame, const uintptr_t *arguments) {
  fail_assertion(checked_string(frame, at<uintptr_t>(arguments[0])), frame.here);
}

} // namespace

const SystemCall *find_system_call(Token name) {
  static constexpr std::pair<Token, SystemCall> calls[] = {
      {"vprintf", {print, 2}}, {"malloc", {allocate, 1}}, {"free", {release, 1}}, {"__assertfail", {fail, 5}}};
  for (const auto &[known, call] : calls)
    if (name == known) return &call;
  return nullptr;
}

} // namespace offramp_sim::ptx
