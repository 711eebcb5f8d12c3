#include "fibre.h"

#include "memory.h"

#include <sys/mman.h>

#ifdef OFFRAMP_SIM_OWN_SWITCH
__asm__(R"(
  .pushsection .text
  .p2align 4
  .globl offramp_sim_switch_context
  .hidden offramp_sim_switch_context
  .type offramp_sim_switch_context, @function
offramp_sim_switch_context:
  pushq %rbp; pushq %rbx; pushq %r12; pushq %r13; pushq %r14; pushq %r15
  movq %rsp, (%rdi)
  movq (%rsi), %rsp
  popq %r15; popq %r14; popq %r13; popq %r12; popq %rbx; popq %rbp
  ret
  .size offramp_sim_switch_context, . - offramp_sim_switch_context
  .popsection
)");
#endif

namespace offramp_sim {
namespace {

Fibre fibres[max_block_threads];
unsigned fibres_made;
Fibre *idle;

Fibre &make_fibre() {
  void *stack = reserve(stack_bytes);
  if (!stack || mprotect(stack, guard_bytes, PROT_NONE) != 0) stop("cannot reserve a stack for a kernel's thread");
  Fibre &fibre = fibres[fibres_made++];
  fibre.stack = address_of(stack);
  return fibre;
}

// Stacks that all began at the same offset in a page would compete for the same few cache sets.
size_t usable_bytes(const Fibre &fibre) { return stack_bytes - static_cast<size_t>(&fibre - fibres) % 128 * 448; }

#ifdef OFFRAMP_SIM_OWN_SWITCH
void prepare(Fibre &fibre, void (*entry)()) {
  constexpr int saved_registers = 6;
  uintptr_t *top = reinterpret_cast<uintptr_t *>(fibre.stack + usable_bytes(fibre));
  top[-1] = 0; // The return address of `entry`, which ends a backtrace.
  top[-2] = reinterpret_cast<uintptr_t>(entry);
  top[-3] = 0; // The frame pointer, likewise.
  fibre.context.stack_pointer = top - 2 - saved_registers;
}
#else
void prepare(Fibre &fibre, void (*entry)()) {
  getcontext(&fibre.context);
  fibre.context.uc_stack.ss_sp = reinterpret_cast<void *>(fibre.stack);
  fibre.context.uc_stack.ss_size = usable_bytes(fibre);
  fibre.context.uc_link = nullptr;
  makecontext(&fibre.context, entry, 0);
}
#endif

} // namespace

Fibre &take_fibre(void (*entry)()) {
  Fibre &fibre = idle ? *idle : make_fibre();
  idle = fibre.next_idle;
  prepare(fibre, entry);
  return fibre;
}

void give_back(Fibre &fibre) {
  fibre.next_idle = idle;
  idle = &fibre;
}

bool is_fibre_stack(uintptr_t address) {
  for (unsigned i = 0; i < fibres_made; i++)
    if (address - fibres[i].stack < stack_bytes) return true;
  return false;
}

} // namespace offramp_sim
