template <class T> T sum_reversed(const T *cells, int rows) {
  T total = 0;
  #pragma omp target teams distribute reduction(+: total) map(to: cells[0:rows * 64])
  for (int row = 0; row < rows; row++) {
    T tile[64];
    // The comment stays with its loop.
    #pragma omp parallel for
    for (int i = 0; i < 64; i++) tile[63 - i] = cells[row * 64 + i];
    total += tile[0];
  }
  return total;
}

template double sum_reversed(const double *, int);
