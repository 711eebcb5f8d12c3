// The PTX of one fat binary: its modules, and their functions and variables, linked by name.
#pragma once

#include "instruction.h"
#include "lexer.h"

#include <deque>
#include <map>
#include <memory>

namespace offramp_sim::ptx {

struct Module;

enum class StateSpace { Generic, Register, Parameter, Local, Shared, Constant, Global };
enum class Linkage { Internal, Weak, Visible, External };

// As in `.shared .align 4 .b8 tile[128]`.
struct Declaration {
  StateSpace space;
  std::optional<Type> type; // Empty for one that no instruction here takes.
  size_t align;
  bool is_managed;
  Token name;
  size_t bytes;  // 0 for an array with no size.
  size_t family; // 4 for `%r<4>`, which declares %r0 to %r3.
};

std::optional<StateSpace> space_named(Token name);
// From the state space to the first name, with its size.
Declaration read_declaration(Lexer &lexer);
// After a comma, a further name of the same type.
void read_declarator(Lexer &lexer, Declaration &declaration);

struct Variable : Declaration {
  const Module *module;
  std::string_view initialiser;
  uintptr_t addresses[max_devices];

  // For a global or constant one. It is made when it is first asked for. Needs the lock.
  uintptr_t address_on(int device);
};

// A function that the driver provides. It gets the addresses of the arguments.
struct SystemCall {
  uint64_t (*run)(Frame &frame, const uintptr_t *arguments);
  size_t parameters;
};

const SystemCall *find_system_call(Token name);

struct Function {
  struct Parameter : Declaration {
    size_t offset; // Among a kernel's arguments, or in the private memory of a function's frame.
  };

  Token name;
  const Module *module;
  bool is_kernel;
  std::vector<Parameter> results, parameters;
  size_t parameter_bytes;
  unsigned max_threads = max_block_threads;
  std::string_view body; // Empty if no module defines it.
  const SystemCall *system_call;

  // What `decode` fills in.
  std::vector<Instruction> code;
  uint32_t registers;
  size_t frame_bytes, frame_align; // With its parameters and those of its calls.
  size_t local_bytes;              // Without them.
  std::deque<Variable> shared;
  std::vector<Function *> functions_named;
  std::vector<Variable *> shared_named;
};

// Does nothing the second time.
void decode(Function &function);

// At most one of the two is set.
struct Symbol {
  Function *function;
  Variable *variable;
  Linkage linkage;
};

struct Program;

struct Module {
  const Program *program;
  std::map<Token, Symbol> symbols;
  std::deque<Function> functions;
  std::deque<Variable> variables;
  std::map<uint64_t, std::string> files;

  // The definition that a name means here, or its declaration if there is none.
  Symbol find(Token name) const;
};

struct Program {
  std::deque<Module> modules;
  std::map<Token, Symbol> exported;

  // The text must last.
  void add_module(std::string_view text);
  // What the host knows by a name.
  Symbol find(Token name) const;
};

// What a pointer to a function holds.
uint64_t pointer_to(Function &function);
// Null if no pointer to a function has had this value.
Function *function_at(uint64_t pointer);

} // namespace offramp_sim::ptx
