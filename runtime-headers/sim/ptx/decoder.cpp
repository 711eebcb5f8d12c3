// Turns the text of a function's body into instructions: names become registers, offsets and distances.
#include "places.h"
#include "special.h"
#include "statement.h"

#include <algorithm>
#include <charconv>

namespace offramp_sim::ptx {
namespace {

const Instruction *lacking(const Instruction &at, Frame &frame) {
  fault(frame, "reaches the PTX `%.*s`, which the simulator cannot execute", static_cast<int>(at.text.size()),
        at.text.data());
}

// An instruction may be reached by no thread, so one that is lacking stops the program only when it runs.
void mark_lacking(Instruction &instruction, std::string_view what) {
  instruction.run = lacking;
  instruction.text = what;
}

Instruction choose_handler(const Statement &written) {
  for (const auto choose : {choose_move, choose_load_or_store, choose_integer, choose_real, choose_bitwise,
                            choose_comparison, choose_control, choose_conversion, choose_atomic, choose_meeting}) {
    Statement statement = written;
    const Choice choice = choose(statement);
    if (!choice.run || !statement.modifiers.empty() || choice.operands != statement.instruction.operands.size())
      continue;
    statement.instruction.run = choice.run;
    return statement.instruction;
  }
  Instruction instruction = written.instruction;
  mark_lacking(instruction, instruction.text);
  return instruction;
}

class Decoder {
public:
  explicit Decoder(Function &of) : function(of), lexer(of.body), places(*of.module) {}

  void decode() {
    function.registers = FirstDeclared;
    function.frame_align = 16;
    for (const auto *list : {&function.results, &function.parameters})
      for (const Function::Parameter &parameter : *list) {
        scopes[0].names[parameter.name] = {{function.is_kernel ? Arguments : Locals, parameter.offset}, 0, nullptr};
        function.frame_align = std::max(function.frame_align, parameter.align);
      }
    function.frame_bytes = scopes[0].frame_bytes = function.is_kernel ? 0 : function.parameter_bytes;
    while (!lexer.peek().empty()) read_item();
    add("ret");
    for (const Reference &reference : references) resolve(reference);
  }

private:
  struct Name {
    Operand operand;
    size_t family;
    Variable *shared;
  };

  // What a pair of braces holds. Inline assembly relies on them to repeat names.
  struct Scope {
    size_t parent, frame_bytes;
    std::map<Token, Name> names;
    std::map<Token, size_t> labels;
  };

  // An operand that can only be a label, which may come later.
  struct Reference {
    Token name;
    size_t scope, operand, instruction;
  };

  void read_item() {
    if (lexer.take("{")) {
      scopes.push_back({scope, scopes[scope].frame_bytes, {}, {}});
      scope = scopes.size() - 1;
    } else if (lexer.take("}")) {
      scope = scopes[scope].parent;
    } else if (lexer.take(".loc")) {
      places.read(lexer);
    } else if (lexer.take(".pragma")) {
      lexer.skip_past(";");
    } else if (lexer.at_directive()) {
      Declaration declaration = read_declaration(lexer);
      for (declare(declaration); lexer.take(","); declare(declaration)) read_declarator(lexer, declaration);
      lexer.expect(";");
    } else if (Lexer ahead = lexer; ahead.next(), ahead.peek() == ":") {
      read_label();
    } else if (!lexer.take(";")) {
      read_statement();
    }
  }

  void declare(const Declaration &declaration) {
    Scope &here = scopes[scope];
    if (declaration.space == StateSpace::Register) {
      if (!declaration.type) return;
      here.names[declaration.name] = {{function.registers, 0}, declaration.family, nullptr};
      function.registers += static_cast<uint32_t>(std::max<size_t>(declaration.family, 1));
    } else if (declaration.space == StateSpace::Shared) {
      here.names[declaration.name] = {
          {}, 0, &function.shared.emplace_back(Variable{declaration, function.module, {}, {}})};
    } else if (declaration.space == StateSpace::Local || declaration.space == StateSpace::Parameter) {
      const size_t offset = round_up(here.frame_bytes, declaration.align);
      here.names[declaration.name] = {{Locals, offset}, 0, nullptr};
      here.frame_bytes = offset + declaration.bytes;
      function.frame_bytes = std::max(function.frame_bytes, here.frame_bytes);
      function.frame_align = std::max(function.frame_align, declaration.align);
      if (declaration.space == StateSpace::Local) function.local_bytes += declaration.bytes;
    } else {
      lexer.reject();
    }
  }

  void read_label() {
    const Token name = lexer.next();
    lexer.expect(":");
    if (!lexer.take(".branchtargets")) {
      scopes[scope].labels[name] = function.code.size();
      if (lexer.take(".callprototype") || lexer.take(".calltargets")) lexer.skip_past(";");
      return;
    }
    // The table becomes a row of branches, which all but `brx` jump over.
    const size_t jump = add("bra");
    scopes[scope].labels[name] = function.code.size();
    do references.push_back({lexer.next(), scope, 0, add("bra")});
    while (lexer.take(","));
    lexer.expect(";");
    function.code[jump].operands[0].offset = function.code.size() - jump;
  }

  // Returns its position.
  size_t add(Token opcode) {
    Statement statement{opcode, {}, {}};
    statement.instruction.operands.resize(opcode == "bra");
    statement.instruction.counts = 0;
    append(choose_handler(statement));
    return function.code.size() - 1;
  }

  void append(Instruction instruction) {
    instruction.place = places.current;
    function.code.push_back(std::move(instruction));
  }

  void read_statement() {
    statement = {};
    unreadable = {};
    const size_t first_reference = references.size();
    if (lexer.take("@")) statement.instruction.guard = read_operand();
    Token last = statement.opcode = lexer.next();
    while (lexer.at_directive()) statement.modifiers.push_back(last = lexer.next());
    statement.instruction.text = {statement.opcode.data(), static_cast<size_t>(last.end() - statement.opcode.begin())};
    while (!lexer.take(";")) read_group(), lexer.take(",");

    Instruction instruction = choose_handler(statement);
    if (!unreadable.empty() && instruction.run != lacking) mark_lacking(instruction, unreadable);
    for (size_t each = first_reference; each < references.size(); each++)
      references[each].instruction = function.code.size();
    append(std::move(instruction));
  }

  // What stands between two commas: `a`, `a|p`, `[a+8]`, `{a, b}` or `(a, b)`.
  void read_group() {
    std::vector<Operand> &operands = statement.instruction.operands;
    const size_t before = operands.size();
    int depth = 0;
    do {
      if (lexer.take("{") || lexer.take("(") || lexer.take("["))
        depth++;
      else if (lexer.take("}") || lexer.take(")") || lexer.take("]"))
        depth--;
      else if (!lexer.take(","))
        operands.push_back(read_operand());
    } while (depth > 0 || lexer.take("|"));
    statement.groups.push_back(operands.size() - before);
  }

  Operand read_operand() {
    const bool negated = lexer.take("!");
    Operand operand = lexer.at_number() ? Operand{Zero, read_immediate()} : read_name();
    while (lexer.take("+") || lexer.peek() == "-") operand.offset += lexer.number();
    operand.offset += negated;
    return operand;
  }

  // An instruction's last type is that of its sources.
  uint64_t read_immediate() {
    const Literal literal = lexer.literal();
    const std::optional<Type> type =
        statement.modifiers.empty() ? std::nullopt : type_named(statement.modifiers.back());
    return type && type->is_real() && statement.opcode != "slct" ? literal.as_real(type->width) : literal.bits;
  }

  Operand read_name() {
    if (!lexer.at_name()) return unreadable = lexer.next(), Operand{};
    const Token name = lexer.next();
    if (name == "_") return {Sink, 0};
    if (const std::optional<Name> local = find(name)) return local->shared ? address(*local->shared) : local->operand;
    if (const Symbol symbol = function.module->find(name); symbol.function) {
      function.functions_named.push_back(symbol.function);
      return {Zero, pointer_to(*symbol.function)};
    } else if (symbol.variable) {
      if (symbol.linkage == Linkage::External && symbol.variable->space != StateSpace::Shared) unreadable = name;
      return address(*symbol.variable);
    }
    const Token axis = name[0] == '%' && lexer.at_directive() ? lexer.next() : Token();
    if (std::optional<Instruction> fetch = fetch_special(name, axis, function.registers)) {
      append(std::move(*fetch));
      return {function.registers++, 0};
    }
    references.push_back({name, scope, statement.instruction.operands.size(), 0});
    return {};
  }

  Operand address(Variable &variable) {
    if (variable.space == StateSpace::Shared) function.shared_named.push_back(&variable);
    append(fetch_address(variable, function.registers));
    return {function.registers++, 0};
  }

  std::optional<Name> find(Token name) const {
    const Token stem = name.substr(0, name.find_last_not_of("0123456789") + 1);
    uint32_t member = UINT32_MAX;
    std::from_chars(stem.end(), name.end(), member);
    for (size_t each = scope;; each = scopes[each].parent) {
      const std::map<Token, Name> &names = scopes[each].names;
      if (const auto found = names.find(name); found != names.end() && !found->second.family) return found->second;
      if (const auto found = names.find(stem); found != names.end() && member < found->second.family)
        return Name{{found->second.operand.slot + member, 0}, 0, nullptr};
      if (!each) return std::nullopt;
    }
  }

  // A label's value is its distance from the instruction that names it.
  void resolve(const Reference &reference) {
    Instruction &instruction = function.code[reference.instruction];
    if (instruction.run == lacking) return;
    for (size_t each = reference.scope;; each = scopes[each].parent) {
      if (const auto found = scopes[each].labels.find(reference.name); found != scopes[each].labels.end()) {
        instruction.operands[reference.operand].offset = found->second - reference.instruction;
        return;
      }
      if (!each) break;
    }
    mark_lacking(instruction, reference.name);
    instruction.guard = {Zero, 1};
  }

  Function &function;
  Lexer lexer;
  Places places;
  std::vector<Scope> scopes{1};
  size_t scope = 0;
  std::vector<Reference> references;

  // The statement that is being read, and any token of it that makes no operand.
  Statement statement;
  Token unreadable;
};

} // namespace

void decode(Function &function) {
  if (!function.code.empty() || function.body.empty()) return;
  const OutsideKernel outside;
  Decoder(function).decode();
}

} // namespace offramp_sim::ptx
