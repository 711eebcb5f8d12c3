// The source lines that a function's `.loc` directives name.
#pragma once

#include "program.h"

#include <array>

namespace offramp_sim::ptx {

class Places {
public:
  explicit Places(const Module &of) : module(of) {}

  // After the directive's name, as in `2 10 3, function_name $L__f, inlined_at 1 12 6`.
  void read(Lexer &lexer) {
    const Position position = read_position(lexer);
    const Place *inlined_at = nullptr;
    while (lexer.take(",")) {
      if (lexer.take("inlined_at")) {
        const Position call = read_position(lexer);
        inlined_at = latest.count(call) ? latest[call] : intern(call, nullptr);
      } else {
        lexer.expect("function_name"), lexer.next();
        if (lexer.take("+")) lexer.next();
      }
    }
    latest[position] = intern(position, inlined_at);
    // Line 0 marks code that belongs to no one line. The line before it is the best guess.
    if (position[1]) current = latest[position];
  }

  // Copies of one piece of source have the same place. It lasts as long as the program.
  const Place *current = nullptr;

private:
  using Position = std::array<uint64_t, 3>; // File, line and column.

  static Position read_position(Lexer &lexer) { return {lexer.number(), lexer.number(), lexer.number()}; }

  const Place *intern(Position position, const Place *inlined_at) {
    struct Stored : Place {
      std::string storage;
    };
    const Place *&place = known[{position, inlined_at}];
    if (place) return place;
    const auto file = module.files.find(position[0]);
    Stored *made =
        new Stored{{}, (file == module.files.end() ? "??" : file->second) + ":" + std::to_string(position[1])};
    made->text = made->storage.c_str();
    made->inlined_at = inlined_at;
    return place = made;
  }

  const Module &module;
  std::map<Position, const Place *> latest;
  std::map<std::pair<Position, const Place *>, const Place *> known;
};

} // namespace offramp_sim::ptx
