// One region makes objects, and another calls their virtual functions.
#include "check.h"
struct Shape {
  virtual double area() const = 0;
  virtual ~Shape() {}
};
struct Named {
  virtual int id() const { return 1; }
};
struct Box : Named, Shape {
  double s;
  Box(double s) : s(s) {}
  double area() const override { return s * s; }
  int id() const override { return 2; }
};
template <class T> struct Disc : Shape {
  T r;
  Disc(T r) : r(r) {}
  double area() const override { return 3 * r * r; }
};
struct Unused : Shape {
  double area() const override {
    FILE *f = fopen("/dev/null", "r");
    fclose(f);
    return 1;
  }
};
int main() {
  Shape *s[4];
  double t = 0;
  Unused u;
  Shape &h = u;
#pragma omp target data map(alloc : s)
  {
#pragma omp target teams distribute parallel for
    for (int i = 0; i < 4; i++) s[i] = i % 2 ? (Shape *)new Box(i) : new Disc<float>(i);
#pragma omp target teams distribute parallel for reduction(+ : t)
    for (int i = 0; i < 4; i++) {
      t += s[i]->area();
      delete s[i];
    }
  }
  CHECK(t == 22 && h.area() == 1);
  return VERDICT();
}
