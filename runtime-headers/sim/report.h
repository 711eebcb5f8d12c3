// Stopping the program with a message that names the user's source lines.
#pragma once

#include <stdint.h>

namespace offramp_sim {

// Where the program called the simulator: the return address, and the frame of the function that holds it.
struct Caller {
  uintptr_t pc, frame;
};

#define OFFRAMP_SIM_CALLER                                                                                             \
  (::offramp_sim::Caller{reinterpret_cast<uintptr_t>(__builtin_return_address(0)),                                     \
                         *static_cast<uintptr_t *>(__builtin_frame_address(0))})

// As in "file:line".
struct Place {
  const char *text;
  const Place *inlined_at;
};

// An instruction of interpreted code. Its address serves as a `pc`.
struct Step {
  const Place *place;
};

// Return addresses or steps, innermost first.
struct Trace {
  static constexpr int capacity = 24;
  bool interpreted = false;
  int depth = 0;
  uintptr_t pcs[capacity];
};

// Follows frame pointers for as long as they stay between `low` and `high`.
Trace walk_frames(Caller caller, uintptr_t low, uintptr_t high);
Trace host_trace(Caller caller);

struct Text {
  char chars[512];
};
__attribute__((format(printf, 1, 2))) Text text(const char *format, ...);

// A report is one error, any notes, and its end. The first host thread to start one is the only one heard.
__attribute__((format(printf, 2, 3))) void report_error(const Trace &trace, const char *format, ...);
__attribute__((format(printf, 2, 3))) void report_note(const Trace &trace, const char *format, ...);
[[noreturn]] void end_report();

// A whole report with no place.
[[noreturn]] __attribute__((format(printf, 1, 2))) void stop(const char *format, ...);

} // namespace offramp_sim
