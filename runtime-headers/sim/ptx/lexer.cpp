#include "lexer.h"

#include "../report.h"
#include "numbers.h"

#include <algorithm>
#include <charconv>

namespace offramp_sim::ptx {
namespace {

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_letter(char c) { return (c | 32) >= 'a' && (c | 32) <= 'z'; }
bool continues_word(char c) { return is_letter(c) || is_digit(c) || c == '_' || c == '$'; }

// As in 0x1f or 0f3F800000.
bool has_prefix(Token number) { return number.size() > 2 && number[0] == '0' && is_letter(number[1]); }

size_t end_of_number(std::string_view text, size_t begin) {
  const bool is_decimal = !has_prefix(text.substr(begin, 3));
  size_t at = begin;
  const auto is_exponents_sign = [&] { return (text[at] == '+' || text[at] == '-') && (text[at - 1] | 32) == 'e'; };
  while (at < text.size() && (continues_word(text[at]) || (is_decimal && (text[at] == '.' || is_exponents_sign()))))
    at++;
  return at;
}

// A modifier may have parts, as in `.L1::evict_last`.
size_t end_of_word(std::string_view text, size_t at) {
  for (at++; at < text.size(); at++) {
    if (text[at] == ':' && text.substr(at, 2) == "::")
      at++;
    else if (!continues_word(text[at]))
      break;
  }
  return at;
}

size_t end_of_string(std::string_view text, size_t at) {
  for (at++; at < text.size() && text[at] != '"'; at++) at += text[at] == '\\';
  return std::min(at + 1, text.size());
}

} // namespace

uint64_t Literal::as_real(unsigned width) const {
  if (kind == Kind::Double && width == 32) return to_bits(static_cast<float>(from_bits<double>(bits)));
  if (kind == Kind::Single && width == 64) return to_bits(static_cast<double>(from_bits<float>(bits)));
  return bits;
}

void Lexer::skip_blanks() {
  const auto pass = [this](std::string_view last) {
    end = std::min(text.find(last, end + 2), text.size() - last.size()) + last.size();
  };
  while (end < text.size()) {
    if (static_cast<unsigned char>(text[end]) <= ' ')
      end++;
    else if (text[end] == '/' && text.substr(end, 2) == "//")
      pass("\n");
    else if (text[end] == '/' && text.substr(end, 2) == "/*")
      pass("*/");
    else
      break;
  }
}

void Lexer::advance() {
  skip_blanks();
  const size_t begin = end;
  if (begin < text.size()) {
    const char first = text[begin];
    if (is_digit(first))
      end = end_of_number(text, begin);
    else if (continues_word(first) || first == '%' || first == '.')
      end = end_of_word(text, begin);
    else
      end = first == '"' ? end_of_string(text, begin) : begin + 1;
  }
  token = text.substr(begin, end - begin);
}

Token Lexer::next() {
  const Token passed = token;
  if (passed.empty()) reject();
  advance();
  return passed;
}

bool Lexer::take(Token wanted) { return token == wanted && (advance(), true); }

void Lexer::expect(Token wanted) {
  if (!take(wanted)) reject();
}

bool Lexer::at_number() const { return token == "-" || (!token.empty() && is_digit(token[0])); }

bool Lexer::at_name() const {
  return !token.empty() && !is_digit(token[0]) && (continues_word(token[0]) || token[0] == '%');
}

Literal Lexer::literal() {
  const bool negative = take("-");
  Token digits = token;
  if (digits.empty() || !is_digit(digits[0])) reject();
  Literal read{Literal::Kind::Integer, 0};
  const char prefix = has_prefix(digits) ? static_cast<char>(digits[1] | 32) : 0;
  if (prefix) digits.remove_prefix(2);
  if (digits.back() == 'U') digits.remove_suffix(1);
  std::from_chars_result parsed;
  if (!prefix && digits.find_first_of(".eE") != Token::npos) {
    double value = 0;
    parsed = std::from_chars(digits.begin(), digits.end(), value);
    read = {Literal::Kind::Double, to_bits(value)};
  } else {
    const int base = prefix == 'b' ? 2 : prefix ? 16 : digits[0] == '0' ? 8 : 10;
    parsed = std::from_chars(digits.begin(), digits.end(), read.bits, base);
    if (prefix == 'f' || prefix == 'd') read.kind = prefix == 'f' ? Literal::Kind::Single : Literal::Kind::Double;
  }
  if (parsed.ec != std::errc() || parsed.ptr != digits.end()) reject();
  advance();
  if (!negative) return read;
  const uint64_t sign = uint64_t{1} << (read.kind == Literal::Kind::Single ? 31 : 63);
  return {read.kind, read.kind == Literal::Kind::Integer ? -read.bits : read.bits ^ sign};
}

std::string Lexer::quoted() {
  if (token.size() < 2 || token[0] != '"') reject();
  const Token whole = next(), inside = whole.substr(1, whole.size() - 2);
  std::string plain;
  for (size_t at = 0; at < inside.size(); at++) {
    unsigned byte = 0;
    const Token octal = inside[at] == '\\' ? inside.substr(++at, 3) : Token();
    const size_t digits = static_cast<size_t>(std::from_chars(octal.begin(), octal.end(), byte, 8).ptr - octal.begin());
    plain += digits ? static_cast<char>(byte) : inside[at];
    if (digits) at += digits - 1;
  }
  return plain;
}

std::string_view Lexer::skip_block() {
  const char *begin = token.data();
  expect("{");
  Token last;
  for (int depth = 1; depth;) last = next(), depth += (last == "{") - (last == "}");
  return {begin, static_cast<size_t>(last.end() - begin)};
}

std::string_view Lexer::skip_past(Token last) {
  const char *begin = token.data();
  Token passed;
  while ((passed = next()) != last) continue;
  return {begin, static_cast<size_t>(passed.end() - begin)};
}

void Lexer::reject() const {
  const size_t at = end - token.size(), first = at ? text.rfind('\n', at - 1) + 1 : 0;
  const std::string_view line = text.substr(first, std::min<size_t>(text.find('\n', at) - first, 200));
  stop("cannot read `%.*s` in this PTX: %.*s", static_cast<int>(token.size()), token.data(),
       static_cast<int>(line.size()), line.data());
}

} // namespace offramp_sim::ptx
