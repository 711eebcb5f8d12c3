// Global and constant variables. Each device has its own, in an allocation that checks its bounds like any other.
#include "../memory.h"
#include "program.h"

#include <cxxabi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

namespace offramp_sim::ptx {
namespace {

// As in `name`, `generic(name)+8`, or `0xFF00(generic(name))` for one byte of an address.
uint64_t read_value(Lexer &lexer, const Variable &variable, int device) {
  if (lexer.at_number()) {
    const Literal literal = lexer.literal();
    if (!lexer.take("(")) return variable.type->is_real() ? literal.as_real(variable.type->width) : literal.bits;
    const uint64_t whole = read_value(lexer, variable, device);
    lexer.expect(")");
    return (whole & literal.bits) >> __builtin_ctzll(literal.bits | uint64_t{1} << 63);
  }
  uint64_t address;
  if (lexer.take("generic")) {
    lexer.expect("(");
    address = read_value(lexer, variable, device);
    lexer.expect(")");
  } else {
    const Symbol symbol = variable.module->find(lexer.peek());
    if (!symbol.function && (!symbol.variable || symbol.variable->space == StateSpace::Shared)) lexer.reject();
    lexer.next();
    address = symbol.function ? pointer_to(*symbol.function) : symbol.variable->address_on(device);
  }
  return address + (lexer.take("+") || lexer.peek() == "-" ? lexer.number() : 0);
}

void initialise(const Variable &variable, char *memory, int device) {
  memset(memory, 0, variable.bytes);
  if (variable.initialiser.empty()) return;
  Lexer lexer(variable.initialiser);
  const bool is_list = lexer.take("{");
  const size_t step = variable.type->bytes();
  for (size_t at = 0; at < variable.bytes && lexer.peek() != "}" && lexer.peek() != ";"; at += step, lexer.take(",")) {
    const uint64_t value = read_value(lexer, variable, device);
    memcpy(memory + at, &value, step);
  }
  lexer.expect(is_list ? "}" : ";");
}

void label(Allocation &allocation, const std::string &name) {
  char *readable = name.rfind("_Z", 0) == 0 ? abi::__cxa_demangle(name.c_str(), nullptr, nullptr, nullptr) : nullptr;
  snprintf(allocation.name, sizeof allocation.name, "%s", readable ? readable : name.c_str());
  free(readable);
}

} // namespace

uintptr_t Variable::address_on(int device) {
  uintptr_t &address = addresses[is_managed ? 0 : device];
  if (address) return address;
  const OutsideKernel outside;
  Allocation *allocation = allocate(is_managed ? Space::Managed : Space::Variable, device, bytes);
  if (!allocation) stop("no address space is left for a device variable of %zu bytes", bytes);
  label(*allocation, std::string(name));
  // Its initialiser may lead back to it.
  address = allocation->base;
  initialise(*this, static_cast<char *>(allocation->pointer()), device);
  return address;
}

} // namespace offramp_sim::ptx
