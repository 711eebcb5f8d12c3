// Atomic operations, for host code and kernels. As in CUDA's memory model, a volatile access counts as a relaxed one.
#pragma once

#include "access.h"
#include "races.h"

namespace offramp_sim::atomics {

struct Operation {
  uintptr_t address;
  size_t bytes;
  Access access;
  int order;
  bool may_lock; // It would turn a zero word into something else.
  Caller caller;
};

struct Outcome {
  uint64_t before, after;
  bool stored;
};

// Tells the race detector and the scheduler what happened.
void conclude(Thread &thread, const Operation &operation, Outcome outcome);
// Comes before the access itself.
void volatile_access(uintptr_t address, size_t bytes, Access access, Caller caller);
void fence(races::Scope scope);

// `apply` must be truly atomic: host threads come here too.
template <class Apply> Outcome perform(const Operation &operation, Apply apply) {
  if (!mode.thread) {
    if (arena.contains(operation.address))
      check_host_access(operation.address, operation.bytes, operation.access, operation.caller);
    return apply();
  }
  const OutsideKernel outside;
  Thread &thread = *outside.thread;
  const bool shared =
      check_atomic_access(thread, operation.address, operation.bytes, operation.access, operation.caller);
  const Outcome outcome = apply();
  if (shared) conclude(thread, operation, outcome);
  return outcome;
}

template <class T> T load(const volatile T *address, int order, Caller caller) {
  const auto apply = [=] {
    const T value = __atomic_load_n(address, __ATOMIC_SEQ_CST);
    return Outcome{value, value, false};
  };
  return static_cast<T>(perform({address_of(address), sizeof(T), Access::Read, order, false, caller}, apply).before);
}

template <class T> T exchange(volatile T *address, T value, Access access, int order, Caller caller) {
  const auto apply = [=] { return Outcome{__atomic_exchange_n(address, value, __ATOMIC_SEQ_CST), value, true}; };
  const bool may_lock = access == Access::Update && value;
  return static_cast<T>(perform({address_of(address), sizeof(T), access, order, may_lock, caller}, apply).before);
}

template <class T, class Next> T update(volatile T *address, int order, Caller caller, Next next) {
  const auto apply = [=] {
    T old = __atomic_load_n(address, __ATOMIC_RELAXED);
    while (!__atomic_compare_exchange_n(address, &old, next(old), true, __ATOMIC_SEQ_CST, __ATOMIC_RELAXED)) continue;
    return Outcome{old, next(old), true};
  };
  return static_cast<T>(perform({address_of(address), sizeof(T), Access::Update, order, false, caller}, apply).before);
}

template <class T> bool compare_exchange(volatile T *address, T *expected, T value, int order, Caller caller) {
  const auto apply = [=] {
    T old = *expected;
    const bool stored = __atomic_compare_exchange_n(address, &old, value, false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);
    return Outcome{old, stored ? value : old, stored};
  };
  const bool may_lock = !*expected && value;
  const Outcome outcome = perform({address_of(address), sizeof(T), Access::Update, order, may_lock, caller}, apply);
  if (!outcome.stored) *expected = static_cast<T>(outcome.before);
  return outcome.stored;
}

} // namespace offramp_sim::atomics
