/* Under `kernels` a loop gives its sequential result, whatever aliases, conversions and wrapping it holds.
   flags: -fno-strict-aliasing -lm
   host: PASS
   warning: missing-reduction
   remark: unless `s` and `p` lie apart
   remark: unless no subscript wraps
   remark: `slot[i]` may point to the same memory on different trips
   remark: its bound `current()` may change
   remark: a NaN would restart them
   remark: one thread runs this loop, since no clause names `whole` */
#include "check.h"
#include <math.h>

enum { N = 500 };

int limit = 100;
#pragma acc declare copyin(limit)
#pragma acc routine seq
static int current(void) { return limit; }

static void count_up(int *restrict a, int n) {
  int *next = a + 1;
#pragma acc data copy(a[0:n + 1])
#pragma acc kernels present(next[0:n])
  for (int i = 0; i < n; i++) next[i] = a[i] + 1;
}

struct Pair {
  int *to, *from;
};

static void follow(struct Pair *pair, int n) {
#pragma acc kernels present(pair[0:1])
  for (int i = 0; i < n; i++) pair->to[i] = pair->from[i] + 1;
}

static void aliases(void) {
  int s = 0, *p = &s, a[N + 1] = {0}, b[N + 1] = {0}, count[4] = {0}, *slot[N];
#pragma acc data copy(s)
#pragma acc kernels present(p[0:1])
  for (int i = 0; i < N; i++) {
    s += 1;
    a[i] = p[0];
  }
  CHECK(a[N - 1] == N);

  count_up(b, N);
  CHECK(b[N] == N);

#pragma acc data copy(count) create(slot)
  {
#pragma acc parallel loop
    for (int i = 0; i < N; i++) slot[i] = &count[i % 4];
#pragma acc kernels
    for (int i = 0; i < N; i++) slot[i][0] += 1;
  }
  CHECK(count[0] == N / 4);

  long wide[N + 1] = {0};
  int *low = (int *)wide;
#pragma acc data copy(wide)
#pragma acc kernels present(low[0:2 * N])
  for (int i = 0; i < N; i++) wide[i + 1] = low[2 * i] + 1;
  CHECK(wide[N] == N);

  /* The device's members count, not the host's. */
  struct Pair pair = {a, b};
#pragma acc data copy(a, b) copyin(pair) copyin(pair.to[0:N], pair.from[0:N])
  {
    follow(&pair, N);
#pragma acc serial present(pair)
    pair.from = pair.to, pair.to += 1, pair.from[0] = 7;
    follow(&pair, N);
  }
  CHECK(a[N] == N + 7);
}

static void wrapping(unsigned n, unsigned char last) {
  int a[256] = {0}, trips = 0;
#pragma acc kernels
  {
    for (unsigned i = n - 1; i < n; i--) a[i] += 1;
    for (unsigned char i = 250; i != last; i++) a[i] += 10;
    for (unsigned char i = 0; i < 250; i += 100) trips++;
    for (int i = 3; i < n; i--) a[i] += 100;
    for (unsigned i = 0; i < n; i++) a[i * 65536u * 65536u + 200] += 1;
    for (unsigned i = 0; i < n; i++) a[2 * i] += 1000;
  }
  CHECK(a[99] == 1 && a[255] == 10 && a[3] == 111 && a[4] == 1001 && a[200] == 100 && a[198] == 1000);
  CHECK(trips == 23);

  int i, j = 7;
#pragma acc kernels
  for (i = 4; i < last; i++)
    for (j = 0; j < 9; j++) a[9 * i + j] = 0;
  CHECK(j == 7);

  trips = 0;
#pragma acc kernels
  for (int i = 0; i < current(); i++) trips++, limit--;
  CHECK(trips == 50);
}

static void reductions(int none) {
  double x[N], peak = NAN, restarted = 0, never = NAN;
  int k[N], seen[N] = {0}, truncated = 5000, all = 5, any = 5, ok = 1, ended = 0, whole = 0, evaluated = 0;
  unsigned char narrow = 0;
  unsigned hash = 1, expected = 1;
  _Bool parity = 0;
  for (int i = 0; i < N; i++) x[i] = i == 400 ? NAN : N - i, k[i] = i == N - 1 ? 257 : i % 200, expected = expected * 31 + i;
#pragma acc kernels copyin(x, k)
  {
    for (int i = 0; i < N; i++) peak = fmax(peak, x[i]);
    for (int i = 0; i < N; i++) restarted = restarted > x[i] ? restarted : x[i];
    for (int i = 0; i < N; i++)
      if (x[i] > never) never = x[i];
    for (int i = 0; i < N; i++) truncated = truncated - 0.25 - 0.25;
    for (int i = 0; i < N; i++)
      if (k[i] > narrow) narrow = k[i];
    for (int i = 0; i < N; i++) parity -= k[i] > 0;
    for (int i = 0; i < none; i++) all = all && k[i];
    for (int i = 0; i < none; i++) any = any || k[i];
    for (int i = 0; i < N; i++) ok = ok && (seen[i] = 1, k[i] != 9);
    for (int i = 0; i < 100 * N; i++) ended = ended || k[i] == 9;
    for (int i = 0; i < N; i++) {
#pragma acc atomic
      hash *= 31;
#pragma acc atomic
      hash += i;
    }
  }
  for (int i = 0; i < N; i++) evaluated += seen[i];
  CHECK(peak == N && restarted == N - 401 && isnan(never) && truncated == 5000 - N && narrow == 1 && parity == 1);
  CHECK(all == 5 && any == 5 && !ok && evaluated == 10 && ended == 1 && hash == expected);

  /* With no clause, a `parallel loop` still hands back what it accumulates. */
  int most = 0;
#pragma acc parallel loop copyin(k)
  for (int i = 0; i < N; i++) most = k[i] > most ? k[i] : most;
#pragma acc parallel loop
  for (int i = 0; i < N; i++) whole += 1.5;
  CHECK(most == 257 && whole == N);
}

static void between_loops(void) {
  double x[2 * N], y[N], *a = x, *b = y, *t;
  for (int i = 0; i < N; i++) x[i] = 1, y[i] = 0;
#pragma acc data copy(x, y)
  {
#pragma acc kernels
    {
      double offsets[2] = {1, 2}, *offset = offsets;
      for (int i = 0; i < N; i++) b[i] = a[i] + offset[0];
      t = a, a = b, b = t;
      for (int i = 0; i < N; i++) b[i] = a[i] + offset[1];
      double *upper = b + N - 1;
      for (int i = 0; i < N; i++) upper[i + 1] = upper[i] + 1;
    }
    CHECK(a == y && b == x);
#pragma acc kernels
    for (int step = 0; step < 3; step++) {
      for (int i = 0; i < N; i++) a[i] = b[i] + 1;
      t = a;
      a = b;
      b = t;
    }
  }
  CHECK(a == x && x[7] == 6 && y[7] == 7 && x[2 * N - 1] == N + 4);
}

#pragma acc routine seq
static long place(const double *p, const double *q) { return p - q; }

static void smooth(double *to, double *from, double *same) {
#pragma acc parallel loop gang present(to[0:8], from[0:64], same[0:64])
  for (int g = 0; g < 8; g++) {
#pragma acc cache(from[8 * g:8])
    double s = 0;
#pragma acc loop vector
    for (int i = 0; i < 8; i++) same[8 * g + i] = 2;
#pragma acc loop vector reduction(+ : s)
    for (int i = 0; i < 8; i++) s += from[8 * g + i];
    to[g] = s;
  }
}

static void staging(void) {
  static double x[N + 2], y[N], z[64];
#pragma acc parallel loop copyin(x) copyout(y)
  for (int i = 1; i < N; i++) {
#pragma acc cache(x[i - 1:3])
    y[i] = x[i - 1] + x[i + 1] + place(&x[i], &x[0]);
  }
  CHECK(y[300] == 300);
#pragma acc data copy(x, y, z)
  {
    smooth(y, x, z);
    smooth(y + 8, x, x);
  }
  CHECK(y[3] == 0 && y[11] == 16);
}

static void signed_zeros(int none) {
  double zeros[N], empty = -0.0, full = -0.0;
  for (int i = 0; i < N; i++) zeros[i] = -0.0;
#pragma acc kernels
  {
    for (int i = 0; i < none; i++) empty += zeros[i];
    for (int i = 0; i < N; i++) full += zeros[i];
  }
  CHECK(1 / empty < 0 && 1 / full < 0);
}

int main(int argc, char **argv) {
  (void)argv;
  aliases();
  wrapping(100, 4);
  reductions(argc - 1);
  signed_zeros(argc - 1);
  between_loops();
  staging();
  return VERDICT();
}
