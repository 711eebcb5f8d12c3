/* gcc computes with a bit-field of 33 to 63 bits at that precision. The host's loop gives the right values. */
#include <stdint.h>
#include <stdio.h>

typedef struct {
  unsigned long long key : 40;
  uint64_t address : 48;
  long long offset : 36, far : 50;
  unsigned long small : 20, word : 32, all : 64, sized : sizeof(struct { char five[5]; }) * 8;
} Entry;

enum { ENTRIES = 3, VALUES = 28 };

#pragma omp declare target
static void compute(Entry e, int minus, unsigned long long *r) {
  *r++ = e.key + 1;
  *r++ = e.key << 8;
  *r++ = ~e.address;
  *r++ = -e.key;
  *r++ = e.key - e.address;
  *r++ = (e.key * e.key) / 3;
  *r++ = e.key + 1ull;
  *r++ = (e.key - 5L) / 2;
  *r++ = e.offset + 1u;
  *r++ = e.offset + e.key;
  *r++ = (e.far - e.key) / 2;
  *r++ = e.far >> 3;
  *r++ = e.small - 8 < 0;
  *r++ = e.word + 1;
  *r++ = e.all + 1;
  *r++ = e.sized + 1;
  *r++ = e.key == minus;
  *r++ = e.key % minus;
  *r++ = e.small > 5 ? e.key : minus;
  *r++ = (e.small > 5 ? e.key : e.address) + 1;
  *r++ = ((void)0, e.key) + 1;
  *r++ = e.key * 0.5;
  *r++ = !(e.key + 1);
  *r++ = 1ul << (e.key + 3) % 8;
  *r++ = "abcd"[(e.key + 2) % 4];
  *r++ = (e.address = e.address + 2) - 3;
  *r++ = e.key++ + 1;
  *r++ = e.address /= 2;
}
#pragma omp end declare target

int main(void) {
  Entry entries[ENTRIES] = {{0xFFFFFFFFFF, 3, -5, -9, 7, 0xFFFFFFFF, ~0ul, 0xFFFFFFFFFF},
                            {1, 0xFFFFFFFFFFFF, 9, 1L << 45, 3, 2, 4, 5},
                            {1ul << 39, 0, -(1L << 35), 0, 9, 0, 0, 0}};
  unsigned long long got[ENTRIES][VALUES], want[VALUES], sum = 0, count = 0, want_sum = 0, want_count = 0;
  unsigned low = 0, want_low = 0;
#pragma omp target teams distribute parallel for map(from : got) map(count, low) reduction(+ : sum)
  for (int i = 0; i < ENTRIES; i++) {
    compute(entries[i], -1, got[i]);
    sum = sum + entries[i].key * 4;
#pragma omp atomic
    count += entries[i].key + 1;
#pragma omp atomic
    low = low + entries[i].key;
  }
  int wrong = 0;
  for (int i = 0; i < ENTRIES; i++) {
    compute(entries[i], -1, want);
    want_sum += entries[i].key * 4;
    want_count += entries[i].key + 1;
    want_low += entries[i].key;
    for (int k = 0; k < VALUES; k++)
      if (got[i][k] != want[k]) wrong += printf("entry %d, value %d: %llx, not %llx\n", i, k, got[i][k], want[k]);
  }
  puts(wrong || got[0][0] != 0 || sum != want_sum || count != want_count || low != want_low ? "FAIL" : "PASS");
}
