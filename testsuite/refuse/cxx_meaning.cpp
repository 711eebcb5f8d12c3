// C++ that a kernel cannot give the same meaning.
int base = 1;
auto shifted = [](int i) { return i + base; };

void run(int *out, int step) {
  int base = 2;
#pragma omp target map(from : out[0 : 1]) // error: unsupported
  out[0] = shifted(base);

  static auto first = [=] { return step; };
#pragma omp target map(from : out[0 : 1]) // error: unsupported
  out[0] = first();

  auto append = [out](int value) mutable { *out++ = value; }; // error: unsupported
  auto counted = [] { static int calls; return ++calls; };    // error: unsupported, unsupported
#pragma omp target map(from : out[0 : 1])
  append(counted());

  union { int whole; char low; }; // error: unsupported
#pragma omp target map(from : out[0 : 1])
  whole = 1, out[0] = low;
}
