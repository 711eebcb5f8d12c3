// Decoded PTX, and the state of a call that runs it.
#pragma once

#include "../grid.h"
#include "../memory.h"
#include "numbers.h"

#include <vector>

namespace offramp_sim::ptx {

struct Frame;
struct Function;
struct Instruction;

// Every frame starts with these registers.
enum Register : uint32_t { Zero, Sink, Carry, Locals, Arguments, FirstDeclared };

// Its value is that of a register plus a constant. That one form covers registers, immediates, `[%rd1+8]` and, since
// only the lowest bit of a predicate counts, `!%p1`.
struct Operand {
  uint32_t slot = Zero;
  uint64_t offset = 0;
};

// Returns the instruction that comes next, or null to leave the function.
using Handler = const Instruction *(*)(const Instruction &, Frame &);

// What the modifiers of a floating-point instruction ask for.
struct Rounding {
  int direction = FE_TONEAREST;
  bool flushes = false, saturates = false;

  bool is_plain() const { return direction == FE_TONEAREST && !flushes && !saturates; }
};

struct Instruction : Step {
  Handler run;
  Operand guard{Zero, 1};
  std::vector<Operand> operands; // In PTX's order, with vectors laid flat.
  unsigned counts = 1;           // 0 for one that the decoder has added.
  unsigned variant = 0;          // Modifiers, in whatever form the handler reads them.
  Rounding rounding;
  std::string_view text; // The opcode and its modifiers.

  const Instruction *next() const { return this + 1; }
};

struct Frame {
  Thread &thread;
  const Function &function;
  const Frame *parent;
  // As a compiled frame keeps them, so that one walk makes the trace of both.
  struct {
    uintptr_t frame, pc;
  } return_to;
  Caller here;
  // Private memory grows up from the low end of the thread's stack, towards the frames.
  uintptr_t locals_end;
  size_t recursive_bytes; // The least that a GPU's stack would hold for recursion so far.
  bool has_exited;
  uint64_t registers[1]; // As many as the function has.

  uint64_t value(const Operand &operand) const { return registers[operand.slot] + operand.offset; }
  template <class T> T get(const Operand &operand) const { return from_bits<T>(value(operand)); }
  void set(const Operand &operand, uint64_t bits) { registers[operand.slot] = bits; }

  uintptr_t locals_begin() const { return thread.stack + guard_bytes; }
};

// ---- calls.cpp ----

void run_kernel(const Function &kernel, uintptr_t arguments);
// Stops the program with a message that follows the thread's name.
[[noreturn]] __attribute__((format(printf, 2, 3))) void fault(const Frame &frame, const char *format, ...);

// ---- loads.cpp ----

// Stops the program unless the thread may read there.
void check_read(Frame &frame, uintptr_t address, size_t bytes);

} // namespace offramp_sim::ptx
