static int first(const int *cells) { return cells[0]; }

void gather(int *cells, int k) {
#pragma acc parallel loop copy(cells[0 : 10]) reduction(+ : cells[k]) // error: unsupported
  for (int i = 0; i < 1000; i++) cells[k] += first(cells);
}
