// Joins deferred device work to the host's tasks, in files that offramp has not translated. The functions with gcc's
// names stand in front of the host library's, libgomp's or libomp's.
//
// Each program and library links its own copy, even if it shares the runtime. The runtime is named weakly, so that a
// program with only host tasks links none of that.
#include "../include/offramp.h"

#include <dlfcn.h>

#pragma weak offramp_taskwait
#pragma weak offramp_defer

// These keep the host library in the link. A static link then has its versions of the weak functions below.
extern "C" void GOMP_barrier_cancel(), GOMP_taskyield();
__attribute__((used)) static void (*const landmarks[])() = {GOMP_barrier_cancel, GOMP_taskyield};

// A library that binds its calls to itself may come after the host library.
static void *hidden_by_ours(const char *name) {
  void *next = dlsym(RTLD_NEXT, name);
  return next ? next : dlsym(RTLD_DEFAULT, name);
}

#define HOST_LIBRARY(name)                                                                                             \
  [] {                                                                                                                 \
    static const auto next = reinterpret_cast<decltype(&name)>(hidden_by_ours(#name));                                 \
    return next;                                                                                                       \
  }()

static thread_local bool has_made_dependent_task;

static void await_devices() {
  if (offramp_taskwait) offramp_taskwait();
}

extern "C" {

__attribute__((weak)) void GOMP_taskwait() { HOST_LIBRARY(GOMP_taskwait)(), await_devices(); }
__attribute__((weak)) void GOMP_taskgroup_end() { HOST_LIBRARY(GOMP_taskgroup_end)(), await_devices(); }
__attribute__((weak)) void GOMP_barrier() { await_devices(), HOST_LIBRARY(GOMP_barrier)(); }

__attribute__((weak)) void GOMP_taskwait_depend(void **depend) {
  HOST_LIBRARY(GOMP_taskwait_depend)(depend), await_devices();
}

__attribute__((weak)) void GOMP_task(void (*run)(void *), void *data, void (*copy)(void *, void *), long bytes,
                                     long align, bool is_deferred, unsigned flags, void **depend, int priority,
                                     void *detach) {
  constexpr unsigned has_depend = 1 << 3;
  if (flags & has_depend) await_devices(), has_made_dependent_task = true;
  HOST_LIBRARY(GOMP_task)(run, data, copy, bytes, align, is_deferred, flags, depend, priority, detach);
}

void offramp_await_dependent_tasks() {
  if (has_made_dependent_task) HOST_LIBRARY(GOMP_taskwait)();
}

} // extern "C"

// They do not in a static program, nor in one that loaded the host library first.
static bool waits_lead_here() {
  Dl_info found, own;
  void *first = dlsym(RTLD_DEFAULT, "GOMP_taskwait");
  return first && dladdr(first, &found) && dladdr(landmarks, &own) && found.dli_fbase == own.dli_fbase;
}

void offramp_nowait(offramp_op *op, int awaited) {
  static const bool sees_waits = waits_lead_here();
  if (awaited || sees_waits) offramp_defer(op, awaited);
}
