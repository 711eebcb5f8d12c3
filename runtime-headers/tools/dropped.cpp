// Finds the code that nvcc drops with no message. Usage: dropped FILE.cudafe1.gpu...
//
// Kernels may call `constexpr` functions that offramp has not translated: those of system headers, and those that only
// a library's template calls. If one names a function or variable that only the host has, nvcc deletes that code. Its
// listing of the device code, which is C, shows the fault: the name is used there, and declared nowhere.
//
// Prints an error for each such name that a kernel reaches, and then exits with 1. The driver runs it, and so does the
// Makefile of a translated folder.
#include <cstdio>
#include <cstdlib>
#include <cxxabi.h>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace {

using Text = std::string_view;
constexpr size_t nowhere = Text::npos;

constexpr Text keywords = " asm break case char const continue default do double else enum extern float for goto if "
                          "int long register return short signed sizeof static struct switch this union unsigned void "
                          "volatile while ";

// CUDA's own names, and GCC's built-in functions that nvcc has or that give no value, less their `__builtin_`.
constexpr Text built_in =
    " blockDim blockIdx gridDim threadIdx warpSize abs alloca assume assume_aligned clz clzll ffs "
    "ffsll free isfinite isinf isnan labs llabs malloc max memcpy memset min popcount popcountll "
    "prefetch printf signbit trap unreachable ";

// Each has a twin for `float` too.
constexpr Text math = " acos acosh asin asinh atan atan2 atanh cbrt ceil copysign cos cosh erf erfc exp exp10 exp2 "
                      "expm1 fabs fdim fdivide floor fma fmax fmin fmod frexp hypot ilogb j0 j1 jn ldexp lgamma llrint "
                      "llround log log10 log1p log2 logb lrint lround modf nan nearbyint nextafter pow powi remainder "
                      "remquo rint round rsqrt scalbn sin sincos sinh sqrt tan tanh tgamma trunc y0 y1 yn ";

bool starts_with(Text text, Text prefix) { return text.substr(0, prefix.size()) == prefix; }
bool lists(Text list, Text word) { return list.find(" " + std::string(word) + " ") != nowhere; }

bool is_built_in(Text name) {
  return starts_with(name, "__") || lists(keywords, name) || lists(built_in, name) || lists(math, name) ||
         (name.back() == 'f' && lists(math, name.substr(0, name.size() - 1)));
}

bool read_file(const std::string &path, std::string &text) {
  FILE *file = std::fopen(path.c_str(), "rb");
  if (!file) return false;
  char block[1 << 16];
  while (const size_t bytes = std::fread(block, 1, sizeof block, file)) text.append(block, bytes);
  return std::fclose(file) == 0;
}

// ---- Tokens ----

struct Place {
  Text file;
  int line = 0;
  bool is_system = false;
};

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || c == '$' || c & 0x80; }

struct Token {
  Text text;
  Place place;

  bool is_name() const { return is_letter(text.front()) && text.back() != '"' && text.back() != '\''; }
};

// Takes a name, number, literal or punctuator from the front of a line. Empty at its end.
Text take_word(Text &line) {
  line.remove_prefix(std::min(line.find_first_not_of(" \t\r"), line.size()));
  size_t length = 0;
  const auto is_part = [&](char c) { return is_letter(c) || is_digit(c) || (c == '.' && is_digit(line[0])); };
  while (length < line.size() && is_part(line[length])) length++;
  if (length < line.size() && (line[length] == '"' || line[length] == '\'')) {
    const char quote = line[length++];
    while (length < line.size() && line[length] != quote) length += line[length] == '\\' ? 2 : 1;
    length++;
  } else if (!length) {
    length = starts_with(line, "->") ? 2 : 1;
  }
  const Text word = line.substr(0, length);
  line.remove_prefix(word.size());
  return word;
}

// `# 12 "file" 3`. Any other directive changes nothing.
void read_line_marker(Text line, Place &place) {
  take_word(line);
  const Text number = take_word(line), file = take_word(line);
  if (number.empty() || !is_digit(number[0]) || file.size() < 2) return;
  place = {file.substr(1, file.size() - 2), std::atoi(number.data()), line.find('3') != nowhere};
}

std::vector<Token> tokens_of(Text text) {
  std::vector<Token> tokens;
  for (Place place; !text.empty();) {
    Text line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    if (starts_with(line, "#")) {
      read_line_marker(line, place);
      continue;
    }
    for (Text word; !(word = take_word(line)).empty();) tokens.push_back({word, place});
    place.line++;
  }
  return tokens;
}

struct Run {
  const Token *first, *last;

  const Token *begin() const { return first; }
  const Token *end() const { return last; }
  Text operator[](ptrdiff_t at) const { return at >= 0 && at < last - first ? first[at].text : ""; }

  const Token *find(Text any_of) const {
    const Token *at = first;
    while (at != last && !(at->text.size() == 1 && any_of.find(at->text[0]) != nowhere)) at++;
    return at;
  }

  bool has(Text word) const {
    for (const Token &token : *this)
      if (token.text == word) return true;
    return false;
  }

  // How many tokens the first or the last one brackets, with itself. That is one, if it is no bracket.
  ptrdiff_t group_length(bool from_end, Text open, Text close) const {
    ptrdiff_t length = 0;
    for (int depth = 0; length < last - first && (depth > 0 || !length); length++) {
      const Text text = (from_end ? last[-1 - length] : first[length]).text;
      depth += (text == open) - (text == close);
    }
    return length;
  }
};

// ---- What the listing declares, and what each function uses ----

// An argument that starts with `*` has brackets of its own, so a call never looks like a declarator.
bool is_declaration(Run statement) {
  if (statement.last - statement.first < 3) return false;
  const bool starts_declarator =
      statement.first[1].is_name() || statement[1] == "*" || (statement[1] == "(" && statement[2] == "*");
  return statement.first->is_name() && starts_declarator &&
         !lists(" return if else while do switch case ", statement[0]);
}

void add_outside_names(Run statement, std::set<Text> &locals, std::vector<Token> &names) {
  if (is_declaration(statement))
    for (const Token &token : Run{statement.first, statement.find("=")}) locals.insert(token.text);
  // A `throw` stops the kernel at its first step, so the rest of it never runs.
  bool is_thrown = false;
  for (const Token &token : statement) {
    if (starts_with(token.text, "__throw_setup") || token.text == "__throw") is_thrown = token.text != "__throw";
    if (is_thrown || !token.is_name() || locals.count(token.text)) continue;
    const ptrdiff_t at = &token - statement.first;
    const Text before = statement[at - 1];
    const bool is_label = before == "goto" || (!at && statement[1] == ":");
    const bool is_member_or_tag = before == "." || before == "->" || before == "struct" || before == "union";
    // The standard library passes its empty objects, such as `std::nullopt`, by addresses that nothing reads.
    const bool is_empty_object = before == "&" && (starts_with(token.text, "_ZSt") || starts_with(token.text, "_ZNSt"));
    if (!is_label && !is_member_or_tag && !is_empty_object) names.push_back(token);
  }
}

std::vector<Token> outside_names(Run parameters, Run body) {
  std::set<Text> locals;
  for (const Token &token : parameters) locals.insert(token.text);
  for (const Token &token : body)
    if (token.text == ":" && lists(" ; { } : ", body[&token - body.first - 2]))
      locals.insert(body[&token - body.first - 1]);
  std::vector<Token> names;
  for (const Token *end; (end = body.find(";{}")) != body.last; body.first = end + 1)
    add_outside_names({body.first, end + 1}, locals, names);
  return names;
}

struct Listing {
  std::set<Text> declared;
  // The names from outside that each function's body uses.
  std::map<Text, std::vector<Token>> uses;
  // The functions that are not inline. The others are listed even if only host code calls them.
  std::vector<Text> entries;

  explicit Listing(Run rest) {
    for (const Token *end; (end = rest.find(";{")) != rest.last;) {
      const Run head{rest.first, end}, body{end, end + Run{end, rest.last}.group_length(false, "{", "}")};
      rest.first = body.last;
      add(head, body);
    }
  }

  void add(Run head, Run body) {
    const Run parameters{head.last - head.group_length(true, ")", "("), head.last};
    const Text name = head[parameters.first - head.first - 1];
    if (body[0] == "{" && parameters[0] == "(" && !name.empty() && name != "__attribute__") {
      declared.insert(name);
      uses[name] = outside_names(parameters, body);
      if (!head.has("__inline__")) entries.push_back(name);
      return;
    }
    for (const Token &token : Run{head.first, head.has("enum") ? body.last : head.last}) declared.insert(token.text);
  }
};

// ---- Reporting ----

// Whether nvcc itself brought the name in, as it does `fdivide` for `/`.
bool is_introduced(const Token &name) {
  std::string source;
  return !starts_with(name.text, "_Z") &&
         !(read_file(std::string(name.place.file), source) && source.find(name.text) != nowhere);
}

std::string readable(Text name) {
  char *demangled = starts_with(name, "_Z") ? abi::__cxa_demangle(std::string(name).c_str(), 0, 0, 0) : nullptr;
  const std::string text(demangled ? demangled : name);
  std::free(demangled);
  return text.substr(0, text.rfind('('));
}

std::string spelt(const Place &place) { return std::string(place.file) + ":" + std::to_string(place.line); }

// Each error stands at the user's last line on the way to the name.
void find_errors(Listing listing, std::vector<std::string> &errors) {
  std::vector<Token> queue;
  for (Text entry : listing.entries) queue.push_back({entry, {}});
  for (size_t next = 0; next < queue.size(); next++) {
    const Token function = queue[next];
    for (const Token &name : std::vector<Token>(std::move(listing.uses[function.text]))) {
      const Place in_source = name.place.is_system ? function.place : name.place;
      if (listing.declared.count(name.text))
        queue.push_back({name.text, in_source});
      else if (!is_built_in(name.text) && !is_introduced(name))
        errors.push_back(spelt(in_source) + ": error: device code reaches `" + readable(name.text) + "`" +
                         (name.place.is_system ? " at " + spelt(name.place) : "") + ", and only the host has it");
    }
  }
}

} // namespace

int main(int count, char **arguments) {
  std::vector<std::string> errors;
  for (int at = 1; at < count; at++) {
    std::string text;
    if (!read_file(arguments[at], text)) return std::perror(arguments[at]), 2;
    const std::vector<Token> tokens = tokens_of(text);
    find_errors(Listing({tokens.data(), tokens.data() + tokens.size()}), errors);
  }
  std::set<Text> said;
  for (const std::string &error : errors)
    if (said.insert(error).second) std::puts(error.c_str());
  return !errors.empty();
}
