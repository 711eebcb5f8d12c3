// Virtual calls, pointers to members, and pointers to functions.
#include "check.h"
#include <new>

struct Law {
  double scale = 1;
  virtual double at(double x) const { return scale * x; }
  double twice(double x) const { return 2 * at(x); }
  virtual ~Law() = default;
};
struct Square : Law {
  double at(double x) const override { return scale * x * x; }
};
struct Cube final : Law {
  double at(double x) const override { return scale * x * x * x; }
};

struct Point {
  int x, y;
  int sum() const { return x + y; }
  int difference() const { return x - y; }
};

#pragma omp begin declare target indirect
int triple(int x) { return 3 * x; }
#pragma omp end declare target

template <class F> void fill(int *to, F f) {
#pragma omp target teams distribute parallel for map(from : to[:4])
  for (int i = 0; i < 4; i++) to[i] = f(i);
}

int main() {
  double got[4][4];
  Square copied;
  Cube cube, &closed = cube;
  copied.scale = cube.scale = 10;
  int Point::*member = &Point::y;
#pragma omp target teams distribute parallel for map(from : got) map(to : copied, closed)
  for (int i = 0; i < 4; i++) {
    Law *law = i % 2 ? new Square : new Law;
    got[0][i] = law->twice(i);
    delete law;
    got[1][i] = copied.at(i) + closed.at(i);
    const Point point{10, i};
    int (Point::*method)() const = i % 2 ? &Point::sum : &Point::difference;
    got[2][i] = point.*member + (point.*method)();
  }
  CHECK(got[0][2] == 4 && got[0][3] == 18 && got[1][2] == 120 && got[2][2] == 10 && got[2][3] == 16);

  alignas(Square) char room[sizeof(Square)];
#pragma omp target data map(alloc : room)
  {
#pragma omp target
    new (room) Square;
#pragma omp target teams distribute parallel for map(from : got[3])
    for (int i = 0; i < 4; i++) got[3][i] = reinterpret_cast<Law *>(room)->at(i);
  }
  CHECK(got[3][3] == 9);

  int tripled[4];
  fill(tripled, triple);
  CHECK(tripled[3] == 9);
  return VERDICT();
}
