// Stacks for a block's threads, and switching between them.
#pragma once

#include "settings.h"

#include <stddef.h>
#include <stdint.h>

#if defined(__x86_64__) && !defined(OFFRAMP_SIM_UCONTEXT)
#define OFFRAMP_SIM_OWN_SWITCH 1
#else
#include <ucontext.h>
#endif

namespace offramp_sim {

#ifdef OFFRAMP_SIM_OWN_SWITCH
struct Context {
  void *stack_pointer;
};
void switch_context(Context &from, Context &to) __asm__("offramp_sim_switch_context");
#else
using Context = ucontext_t;
inline void switch_context(Context &from, Context &to) { swapcontext(&from, &to); }
#endif

// Twice the local memory that a CUDA thread may have, since unoptimised host code needs more. PTX keeps its
// registers there too, and has any number of them.
constexpr size_t stack_bytes = size_t{executes_ptx ? 4 : 1} << 20;
// At a stack's low end.
constexpr size_t guard_bytes = size_t{64} << 10;

struct Fibre {
  Context context;
  uintptr_t stack; // Its lowest address.
  Fibre *next_idle;
};

// A fibre that will run `entry`, which must not return, when it is first switched to.
Fibre &take_fibre(void (*entry)());
// The fibre may go on running until its next switch.
void give_back(Fibre &fibre);

bool is_fibre_stack(uintptr_t address);

} // namespace offramp_sim
