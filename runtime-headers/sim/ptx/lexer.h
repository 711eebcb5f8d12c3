// The tokens of PTX. A dot starts a new one, so `ld.global.f32` is three.
#pragma once

#include <stdint.h>
#include <string>
#include <string_view>

namespace offramp_sim::ptx {

using Token = std::string_view;

// A number as PTX writes it: 12, 0x1f, 0f3F800000, 0d4000000000000000 or 1.5.
struct Literal {
  enum class Kind { Integer, Single, Double } kind;
  uint64_t bits;

  // Its bits as a float or double, if it is the other of the two.
  uint64_t as_real(unsigned width) const;
};

class Lexer {
public:
  explicit Lexer(std::string_view source) : text(source) { advance(); }

  // Empty at the end.
  Token peek() const { return token; }
  Token next();
  bool take(Token wanted);
  void expect(Token wanted);

  bool at_number() const;
  bool at_name() const;
  bool at_directive() const { return token.size() > 1 && token[0] == '.'; }

  // With any minus before it.
  Literal literal();
  uint64_t number() { return literal().bits; }
  std::string quoted();

  // Both return the text that they passed. The first starts at a `{`.
  std::string_view skip_block();
  std::string_view skip_past(Token last);

  // Stops the program.
  [[noreturn]] void reject() const;

private:
  void advance();
  void skip_blanks();

  std::string_view text;
  size_t end = 0; // Of the token.
  Token token;
};

} // namespace offramp_sim::ptx
