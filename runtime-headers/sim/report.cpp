#include "report.h"

#include "mode.h"

#include <execinfo.h>
#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <pthread.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

namespace offramp_sim {

__thread Mode mode;

namespace {

struct Module {
  uintptr_t pc, offset;
  char path[PATH_MAX];
};

int match_module(dl_phdr_info *info, size_t, void *data) {
  Module &module = *static_cast<Module *>(data);
  for (int i = 0; i < info->dlpi_phnum; i++) {
    const auto &segment = info->dlpi_phdr[i];
    if (segment.p_type != PT_LOAD || module.pc - info->dlpi_addr - segment.p_vaddr >= segment.p_memsz) continue;
    module.offset = module.pc - info->dlpi_addr;
    if (*info->dlpi_name) return snprintf(module.path, sizeof module.path, "%s", info->dlpi_name) > 0;
    return readlink("/proc/self/exe", module.path, sizeof module.path - 1) > 0;
  }
  return 0;
}

// Its output is one "file:line" for each function that was inlined at the place, innermost first.
FILE *start_addr2line(const Module &module, pid_t &child) {
  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0) return nullptr;
  const Text offset = text("%#zx", static_cast<size_t>(module.offset));
  const char *arguments[] = {"addr2line", "-i", "-e", module.path, offset.chars, nullptr};
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
  const int failure = posix_spawnp(&child, arguments[0], &actions, nullptr, const_cast<char **>(arguments), environ);
  posix_spawn_file_actions_destroy(&actions);
  close(ends[1]);
  if (!failure) return fdopen(ends[0], "r");
  close(ends[0]);
  return nullptr;
}

bool starts_with(const char *string, const char *prefix) { return strncmp(string, prefix, strlen(prefix)) == 0; }

bool is_system_library(const char *path) {
  return strstr(path, ".so") && (starts_with(path, "/lib") || starts_with(path, "/usr/lib"));
}

// nvcc reaches its own headers from its own folder.
bool is_toolkits(const char *place) { return strstr(place, "/bin/../") && strstr(place, "/include/"); }

bool is_users(const char *place) {
  const char *slash = strrchr(place, '/');
  return !starts_with(slash ? slash + 1 : place, "offramp_") && !starts_with(place, "/usr/include/") &&
         !starts_with(place, "/usr/lib/") && !strstr(place, "/include/c++/") && !is_toolkits(place);
}

struct Places {
  static constexpr int capacity = 4;
  int count = 0;
  char users[capacity][PATH_MAX];
  char fallback[PATH_MAX + 80] = "";

  void add(char *line) {
    line[strcspn(line, "\n")] = 0;
    if (char *extra = strstr(line, " (discriminator")) *extra = 0;
    const char *colon = strrchr(line, ':');
    if (!colon || starts_with(line, "??") || atoi(colon + 1) == 0) return;
    if (!*fallback) strcpy(fallback, line);
    if (!is_users(line) || count == capacity || (count && strcmp(users[count - 1], line) == 0)) return;
    strcpy(users[count++], line);
  }

  void add(const Step &step) {
    char line[PATH_MAX];
    for (const Place *place = step.place; place; place = place->inlined_at)
      snprintf(line, sizeof line, "%s", place->text), add(line);
  }

  void add(uintptr_t return_address) {
    Module module{return_address - 1, 0, {}};
    if (!dl_iterate_phdr(match_module, &module) || is_system_library(module.path)) return;
    pid_t child;
    FILE *output = start_addr2line(module, child);
    if (!output) {
      if (!*fallback)
        snprintf(fallback, sizeof fallback, "%s+%#zx (install addr2line to see the line)", module.path,
                 static_cast<size_t>(module.offset));
      return;
    }
    for (char line[PATH_MAX]; fgets(line, sizeof line, output);) add(line);
    fclose(output);
    waitpid(child, nullptr, 0);
  }
};

void print(const Trace &trace, const char *severity, const char *format, va_list arguments) {
  Places places;
  for (int i = 0; i < trace.depth && places.count < Places::capacity; i++)
    trace.interpreted ? places.add(*reinterpret_cast<const Step *>(trace.pcs[i])) : places.add(trace.pcs[i]);
  const char *place = places.count ? places.users[0] : places.fallback;
  fprintf(stderr, "%s: %s: ", *place ? place : "offramp simulator", severity);
  vfprintf(stderr, format, arguments);
  fputc('\n', stderr);
  for (int i = 1; i < places.count; i++) fprintf(stderr, "    called from %s\n", places.users[i]);
}

void begin_report() {
  static pthread_mutex_t only_one = PTHREAD_MUTEX_INITIALIZER;
  mode = {nullptr, true};
  pthread_mutex_lock(&only_one);
  fflush(stdout);
}

} // namespace

Trace walk_frames(Caller caller, uintptr_t low, uintptr_t high) {
  Trace trace;
  trace.pcs[trace.depth++] = caller.pc;
  uintptr_t frame = caller.frame;
  while (trace.depth < Trace::capacity && frame >= low && frame <= high - 2 * sizeof frame &&
         frame % sizeof frame == 0) {
    const uintptr_t *record = reinterpret_cast<const uintptr_t *>(frame);
    trace.pcs[trace.depth++] = record[1];
    low = frame + 1;
    frame = record[0];
  }
  return trace;
}

// Host frames may have no frame pointer, so this asks the unwinder and drops the simulator's own frames.
Trace host_trace(Caller caller) {
  void *frames[Trace::capacity];
  const int depth = backtrace(frames, Trace::capacity);
  Trace trace;
  for (int i = 0; i < depth; i++) {
    const uintptr_t pc = reinterpret_cast<uintptr_t>(frames[i]);
    if (trace.depth || pc == caller.pc) trace.pcs[trace.depth++] = pc;
  }
  if (!trace.depth) trace.pcs[trace.depth++] = caller.pc;
  return trace;
}

Text text(const char *format, ...) {
  Text result;
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(result.chars, sizeof result.chars, format, arguments);
  va_end(arguments);
  return result;
}

void report_error(const Trace &trace, const char *format, ...) {
  begin_report();
  va_list arguments;
  va_start(arguments, format);
  print(trace, "error", format, arguments);
  va_end(arguments);
}

void report_note(const Trace &trace, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  print(trace, "note", format, arguments);
  va_end(arguments);
}

// Exit handlers would call the API again, on a thread that may hold its lock.
void end_report() {
  fflush(stderr);
  _exit(EXIT_FAILURE);
}

void stop(const char *format, ...) {
  begin_report();
  va_list arguments;
  va_start(arguments, format);
  print(Trace{}, "error", format, arguments);
  va_end(arguments);
  end_report();
}

} // namespace offramp_sim
