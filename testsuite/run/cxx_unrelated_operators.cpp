// A host library's operators and literals do not bring its classes to the device, though a region holds values whose
// types only the compiler knows. An operator that the region can apply still brings the class that it makes.
#include "check.h"
#include <cfloat>
#include <cmath>
#include <string>

class Document {
  struct Tree {
    std::string text;
  } tree;

public:
  Document() {}
  explicit Document(const char *text) { tree.text = text; }
  Document(const Document &other) : tree(other.tree) {}
  ~Document() {}
  size_t length() const { return tree.text.size(); }
};
Document operator""_document(const char *text, size_t) { return Document(text); }
Document operator/(const Document &parent, int) { return parent; }

struct Metres {
  float value;
};
struct Area {
  float value;
  float halved() const { return value / 2; }
};
struct Volume {
  float value;
  float doubled() const { return value * 2; }
};
Area operator*(Metres left, Metres right) { return {left.value * right.value}; }
Volume operator*(Area base, int height) { return {base.value * height}; }

template <class T> T rounded(T x) { return T(floorf(x + FLT_EPSILON)); }

int main() {
  CHECK(("four"_document / 1).length() == 4);
  float found[64];
#pragma omp target teams distribute parallel for map(from: found)
  for (int i = 0; i < 64; i++) {
    const Metres side{rounded(i + 0.5f)};
    found[i] = (side * side).halved() + (side * side * 3).doubled();
  }
  CHECK(found[2] == 26 && found[10] == 650);
  return VERDICT();
}
