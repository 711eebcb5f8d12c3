// Reads the outermost level of PTX. The bodies of functions wait until something needs them.
#include "program.h"

#include <algorithm>
#include <set>

namespace offramp_sim::ptx {
namespace {

std::vector<Function::Parameter> read_parameters(Lexer &lexer, Function &function) {
  std::vector<Function::Parameter> parameters;
  if (!lexer.take("(")) return parameters;
  for (; !lexer.take(")"); lexer.take(",")) {
    const Declaration declaration = read_declaration(lexer);
    parameters.push_back({declaration, round_up(function.parameter_bytes, declaration.align)});
    function.parameter_bytes = parameters.back().offset + declaration.bytes;
  }
  return parameters;
}

// Such as `.maxntid 256, 1, 1`. The others only advise the assembler.
void read_directives(Lexer &lexer, Function &function) {
  while (lexer.at_directive()) {
    const Token directive = lexer.next();
    if (directive == ".pragma") lexer.skip_past(";");
    uint64_t product = 1;
    for (; lexer.at_number(); lexer.take(",")) product *= lexer.number();
    if (directive == ".maxntid" || directive == ".reqntid")
      function.max_threads = static_cast<unsigned>(std::min<uint64_t>(product, max_block_threads));
  }
}

class Reader {
public:
  Reader(Program &into, std::string_view text) : program(into), module(into.modules.emplace_back()), lexer(text) {
    module.program = &program;
  }

  void read() {
    while (!lexer.peek().empty()) {
      if (lexer.take(".version") || lexer.take(".address_size")) {
        lexer.next();
      } else if (lexer.take(".target")) {
        do lexer.next();
        while (lexer.take(","));
      } else if (lexer.take(".file")) {
        read_file();
      } else if (lexer.take(".section")) {
        lexer.next(), lexer.skip_block();
      } else if (lexer.take(".pragma")) {
        lexer.skip_past(";");
      } else if (lexer.take(".alias")) {
        read_alias();
      } else {
        read_symbol();
      }
    }
  }

private:
  void read_file() {
    const uint64_t number = lexer.number();
    module.files[number] = lexer.quoted();
    while (lexer.take(",")) lexer.next();
  }

  void read_alias() {
    const Token alias = lexer.next();
    lexer.expect(",");
    declare(alias, {module.find(lexer.next()).function, nullptr, Linkage::Weak});
    lexer.expect(";");
  }

  void read_symbol() {
    const Linkage linkage = lexer.take(".extern")                          ? Linkage::External
                            : lexer.take(".visible")                       ? Linkage::Visible
                            : lexer.take(".weak") || lexer.take(".common") ? Linkage::Weak
                                                                           : Linkage::Internal;
    lexer.peek() == ".entry" || lexer.peek() == ".func" ? read_function(linkage) : read_variable(linkage);
  }

  void read_function(Linkage linkage) {
    Function &function = module.functions.emplace_back();
    function.module = &module;
    function.is_kernel = lexer.next() == ".entry";
    if (lexer.take(".attribute")) lexer.skip_past(")");
    function.results = read_parameters(lexer, function);
    function.name = lexer.next();
    function.parameters = read_parameters(lexer, function);
    read_directives(lexer, function);
    if (lexer.take(";"))
      linkage = Linkage::External, function.system_call = find_system_call(function.name);
    else
      function.body = lexer.skip_block();
    declare(function.name, {&function, nullptr, linkage});
  }

  void read_variable(Linkage linkage) {
    Variable &variable = module.variables.emplace_back(Variable{read_declaration(lexer), &module, {}, {}});
    if (lexer.take("="))
      variable.initialiser = lexer.skip_past(";");
    else
      lexer.expect(";");
    declare(variable.name, {nullptr, &variable, linkage});
  }

  void declare(Token name, Symbol symbol) {
    Symbol &known = module.symbols.try_emplace(name, symbol).first->second;
    if (symbol.linkage == Linkage::External) return;
    known = symbol;
    if (symbol.linkage == Linkage::Visible) program.exported[name] = symbol;
    if (symbol.linkage == Linkage::Weak) program.exported.try_emplace(name, symbol);
  }

  Program &program;
  Module &module;
  Lexer lexer;
};

std::set<uint64_t> &function_pointers() {
  static auto &once = *new std::set<uint64_t>;
  return once;
}

} // namespace

std::optional<StateSpace> space_named(Token name) {
  if (name == ".reg") return StateSpace::Register;
  if (name == ".param" || name == ".param::entry" || name == ".param::func") return StateSpace::Parameter;
  if (name == ".local") return StateSpace::Local;
  if (name == ".shared" || name == ".shared::cta") return StateSpace::Shared;
  if (name == ".const") return StateSpace::Constant;
  if (name == ".global") return StateSpace::Global;
  return std::nullopt;
}

Declaration read_declaration(Lexer &lexer) {
  if (!space_named(lexer.peek())) lexer.reject();
  Declaration declaration{};
  declaration.space = *space_named(lexer.next());
  bool is_vector = false, describes_target = false;
  while (lexer.at_directive()) {
    const Token word = lexer.next();
    if (word == ".attribute") {
      declaration.is_managed = lexer.skip_past(")").find(".managed") != Token::npos;
    } else if (word == ".align") {
      const size_t align = lexer.number();
      if (!describes_target) declaration.align = align;
    } else if (type_named(word) || word == ".f16x2" || word == ".bf16x2") {
      declaration.type = type_named(word).value_or(Type{Type::Kind::Bits, 32});
    }
    // What follows `.ptr` is about the memory that a parameter points to.
    describes_target |= word == ".ptr";
    is_vector |= word == ".v2" || word == ".v4";
  }
  if (is_vector) declaration.type.reset();
  if (!declaration.type && declaration.space != StateSpace::Register && declaration.space != StateSpace::Parameter)
    lexer.reject();
  declaration.align = std::max({declaration.align, declaration.type ? declaration.type->bytes() : 0, size_t{1}});
  read_declarator(lexer, declaration);
  return declaration;
}

void read_declarator(Lexer &lexer, Declaration &declaration) {
  if (!lexer.at_name()) lexer.reject();
  declaration.name = lexer.next();
  declaration.family = 0;
  if (lexer.take("<")) declaration.family = lexer.number(), lexer.expect(">");
  // The one scalar that `Type` lacks has 128 bits.
  declaration.bytes = declaration.type ? declaration.type->bytes() : 16;
  for (; lexer.take("["); lexer.expect("]")) declaration.bytes *= lexer.at_number() ? lexer.number() : 0;
}

Symbol Module::find(Token name) const {
  const auto own = symbols.find(name);
  if (own == symbols.end()) return {};
  const auto other = program->exported.find(name);
  return own->second.linkage == Linkage::Internal || other == program->exported.end() ? own->second : other->second;
}

void Program::add_module(std::string_view text) { Reader(*this, text).read(); }

Symbol Program::find(Token name) const {
  for (const Module &module : modules)
    if (const Symbol symbol = module.find(name);
        (symbol.function || symbol.variable) && symbol.linkage != Linkage::External)
      return symbol;
  return {};
}

uint64_t pointer_to(Function &function) {
  return *function_pointers().insert(reinterpret_cast<uintptr_t>(&function)).first;
}

Function *function_at(uint64_t pointer) {
  return function_pointers().count(pointer) ? reinterpret_cast<Function *>(pointer) : nullptr;
}

} // namespace offramp_sim::ptx
