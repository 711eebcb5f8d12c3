// The arguments of one kernel need more than the 32 KiB that any GPU allows its parameters.
// host: PASS
#include "check.h"

struct Row {
  long values[32];
};

#define EIGHT(each, name) \
  each(name##0) each(name##1) each(name##2) each(name##3) each(name##4) each(name##5) each(name##6) each(name##7)
#define MANY(each, name) EIGHT(each, name##a) EIGHT(each, name##b) EIGHT(each, name##c) EIGHT(each, name##d)
#define ALL(each) MANY(each, a) MANY(each, b) MANY(each, c) MANY(each, d) EIGHT(each, e)
#define DECLARE(name) Row name = {{++count, -count}};
#define LIST(name) name,
#define MIX(name) hash = hash * 31 + name.values[0] - 2 * name.values[1];

int main() {
  long count = 0;
  char narrow = 3;
  ALL(DECLARE)
  unsigned long hash = narrow, found[2];
  ALL(MIX)
#pragma omp target teams distribute parallel for firstprivate(ALL(LIST) narrow) map(from : found)
  for (int i = 0; i < 2; i++) {
    unsigned long hash = narrow;
    ALL(MIX)
    found[i] = hash + i;
  }
  CHECK(found[0] == hash && found[1] == hash + 1);
  return VERDICT();
}
