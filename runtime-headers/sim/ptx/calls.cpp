// The interpreter's loop, and the instructions that steer it.
#include "../counters.h"
#include "program.h"
#include "statement.h"

#include <alloca.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

namespace offramp_sim::ptx {
namespace {

constexpr size_t most_local_bytes = size_t{512} << 10;
// What the simulator's own functions may need beyond the last frame.
constexpr size_t spare_stack_bytes = size_t{128} << 10;

void execute(Frame &frame) {
  uint64_t executed = 0;
  for (const Instruction *at = frame.function.code.data(); at;) {
    frame.here.pc = reinterpret_cast<uintptr_t>(at);
    executed += at->counts;
    at = frame.get<bool>(at->guard) ? at->run(*at, frame) : at->next();
  }
  counters::instructions(executed);
}

// Takes private memory, which starts undefined.
uintptr_t grow_locals(Frame &frame, size_t bytes, size_t align) {
  const uintptr_t begin = round_up(frame.locals_end, align);
  if (bytes > most_local_bytes || begin + bytes - frame.locals_begin() > most_local_bytes ||
      begin + bytes + spare_stack_bytes > address_of(&frame))
    fault(frame, "overflows its stack");
  frame.locals_end = begin + bytes;
  if (bytes) poison(begin, bytes);
  return begin;
}

// The driver sizes a kernel's stack for the calls that it can foresee. Recursion must fit the limit that the program
// has set, and each call takes at least its variables and its return address.
size_t recursive_bytes(const Frame &caller, const Function &function) {
  const Frame *same = &caller;
  while (!caller.recursive_bytes && same && &same->function != &function) same = same->parent;
  if (!same) return 0;
  const size_t bytes = caller.recursive_bytes + function.local_bytes + sizeof(uint64_t);
  const size_t limit = stack_size(grid.launch.device);
  if (bytes > limit)
    fault(caller, "overflows its stack of %zu bytes; LIBOMPTARGET_STACK_SIZE sets another size", limit);
  return bytes;
}

// Makes a frame and passes it to `run`.
template <class Run> void enter(Thread &thread, const Function &function, const Frame *caller, Run run) {
  const size_t bytes = sizeof(Frame) + function.registers * sizeof(uint64_t);
  const uintptr_t locals = caller ? caller->locals_end : thread.stack + guard_bytes;
  if (locals + spare_stack_bytes + bytes > address_of(__builtin_frame_address(0))) {
    if (caller) fault(*caller, "overflows its stack");
    stop("a kernel has more registers than the simulator can hold");
  }
  const Caller from = caller ? caller->here : Caller{};
  const size_t recursive = caller ? recursive_bytes(*caller, function) : 0;
  Frame &frame =
      *new (alloca(bytes)) Frame{thread, function, caller, {from.frame, from.pc}, {}, locals, recursive, false, {0}};
  frame.here = {reinterpret_cast<uintptr_t>(function.code.data()), caller ? address_of(&frame.return_to) : 0};
  thread.interpreted = &frame.here;
  frame.registers[Locals] = grow_locals(frame, function.frame_bytes, function.frame_align);
  run(frame);
  thread.interpreted = caller ? &caller->here : nullptr;
}

void copy(uintptr_t to, uintptr_t from, size_t bytes) {
  const OutsideKernel outside;
  memcpy(reinterpret_cast<void *>(to), reinterpret_cast<const void *>(from), bytes);
}

// The operands of `call (result), function, (arguments), prototype`. The variant counts results, and arguments above.
struct Call {
  explicit Call(const Instruction &at)
      : result(at.variant & 1 ? &at.operands[0] : nullptr), target(at.operands[at.variant & 1]), arguments(&target + 1),
        argument_count(at.variant >> 1) {}

  const Operand *result;
  const Operand &target;
  const Operand *arguments;
  size_t argument_count;
};

void call_system(const Call &call, const Function &function, Frame &frame) {
  constexpr size_t most_arguments = 5;
  uintptr_t arguments[most_arguments];
  for (size_t each = 0; each < call.argument_count; each++) arguments[each] = frame.value(call.arguments[each]);
  const uint64_t result = function.system_call->run(frame, arguments);
  if (call.result) copy(frame.value(*call.result), address_of(&result), function.results[0].bytes);
}

const Instruction *call(const Instruction &at, Frame &frame) {
  const Call call(at);
  const uint64_t target = frame.value(call.target);
  Function *callee = call.target.slot == Zero ? reinterpret_cast<Function *>(target) : function_at(target);
  if (!callee || callee->is_kernel) fault(frame, "calls %#zx, where the device has no function", size_t{target});
  const int name_length = static_cast<int>(callee->name.size());
  if (call.argument_count != callee->parameters.size() || (call.result && callee->results.empty()))
    fault(frame, "calls `%.*s` as a function of another type", name_length, callee->name.data());
  if (callee->system_call && callee->system_call->parameters == call.argument_count)
    return call_system(call, *callee, frame), at.next();
  if (callee->body.empty()) fault(frame, "calls `%.*s`, which the simulator lacks", name_length, callee->name.data());

  decode(*callee);
  enter(frame.thread, *callee, &frame, [&](Frame &inner) {
    const uintptr_t locals = inner.registers[Locals];
    const Operand *argument = call.arguments;
    for (const Function::Parameter &parameter : callee->parameters)
      copy(locals + parameter.offset, frame.value(*argument++), parameter.bytes);
    execute(inner);
    if (call.result) copy(frame.value(*call.result), locals + callee->results[0].offset, callee->results[0].bytes);
    frame.has_exited = inner.has_exited;
  });
  return frame.has_exited ? nullptr : at.next();
}

// nvcc passes everything in `.param` variables. PTX allows registers too.
Choice choose_call(Statement &statement) {
  Instruction &instruction = statement.instruction;
  const std::vector<Operand> &operands = instruction.operands;
  if (operands.empty()) return {};
  const size_t results = operands[0].slot == Locals && statement.groups[0] == 1;
  const size_t arguments = statement.groups.size() > results + 1 ? statement.groups[results + 1] : 0;
  if (operands.size() <= results || (operands[results].slot == Zero && !function_at(operands[results].offset)))
    return {};
  for (size_t each = 0; each < arguments; each++)
    if (operands[results + 1 + each].slot != Locals) return {};
  instruction.variant = static_cast<unsigned>(arguments << 1 | results);
  return {call, operands.size()};
}

const Instruction *branch(const Instruction &at, Frame &) { return &at + static_cast<int64_t>(at.operands[0].offset); }

const Instruction *branch_by_index(const Instruction &at, Frame &frame) {
  const Instruction *table = &at + static_cast<int64_t>(at.operands[1].offset);
  const uint32_t index = frame.get<uint32_t>(at.operands[0]);
  // The branch before the table jumps over it.
  if (index >= table[-1].operands[0].offset - 1) fault(frame, "branches past the end of a table");
  return table + index;
}

const Instruction *leave(const Instruction &, Frame &) { return nullptr; }

const Instruction *leave_kernel(const Instruction &, Frame &frame) { return frame.has_exited = true, nullptr; }

const Instruction *trap(const Instruction &, Frame &frame) { fault(frame, "traps"); }

const Instruction *allocate_on_stack(const Instruction &at, Frame &frame) {
  const size_t align = at.operands.size() > 2 ? at.operands[2].offset : 8;
  frame.set(at.operands[0], grow_locals(frame, frame.value(at.operands[1]), align));
  return at.next();
}

const Instruction *save_stack(const Instruction &at, Frame &frame) {
  return frame.set(at.operands[0], frame.locals_end), at.next();
}

const Instruction *restore_stack(const Instruction &at, Frame &frame) {
  return frame.locals_end = frame.value(at.operands[0]), at.next();
}

} // namespace

Choice choose_control(Statement &statement) {
  const Token opcode = statement.opcode;
  statement.take(".uni");
  if (opcode == "bra") return {branch, 1};
  if (opcode == "brx" && statement.take(".idx")) return {branch_by_index, 2};
  if (opcode == "call") return choose_call(statement);
  if (opcode == "ret") return {leave, 0};
  if (opcode == "exit") return {leave_kernel, 0};
  if (opcode == "trap") return {trap, 0};
  if (!statement.take(".u64")) return {};
  if (opcode == "alloca") return {allocate_on_stack, statement.groups.size() == 3 ? size_t{3} : 2};
  if (opcode == "stacksave") return {save_stack, 1};
  if (opcode == "stackrestore") return {restore_stack, 1};
  return {};
}

void run_kernel(const Function &kernel, uintptr_t arguments) {
  enter(*mode.thread, kernel, nullptr, [=](Frame &frame) {
    frame.registers[Arguments] = arguments;
    execute(frame);
  });
}

void fault(const Frame &frame, const char *format, ...) {
  const OutsideKernel outside;
  Text what;
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(what.chars, sizeof what.chars, format, arguments);
  va_end(arguments);
  report_error(frame.thread.trace(frame.here), "%s %s", name_thread(frame.thread).chars, what.chars);
  end_report();
}

} // namespace offramp_sim::ptx
