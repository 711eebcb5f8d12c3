// Regions use the elements of standard containers at any depth, also before and after `main`.
// flags: -gpu=mem:managed
// host: PASS
#include <cstdio>
#include <deque>
#include <memory>
#include <string>
#include <valarray>
#include <vector>

struct alignas(128) Cell {
  int value = 1;
};

struct Field {
  std::vector<double> values = std::vector<double>(50, 1.0);

  double doubled() {
    double total = 0;
#pragma acc parallel loop reduction(+ : total)
    for (std::size_t i = 0; i < values.size(); i++) total += values.at(i) *= 2;
    return total;
  }
};

static int failures;

static struct Lasting {
  std::vector<Field> fields = std::vector<Field>(2);
  Lasting() { failures += fields[1].doubled() != 100; }
  ~Lasting() { std::puts(failures || fields[1].doubled() != 200 ? "FAIL" : "PASS"); }
} lasting;

static double sum(const std::vector<double> &row) {
  double total = 0;
  for (double value : row) total += value;
  return total;
}

int main() {
  std::vector<std::vector<double>> rows(40);
  for (int r = 0; r < 40; r++) rows[r].assign(r + 1, 1.0);
  std::vector<std::string> words(40, "short");
  words[7] += std::string(100, 'x');
  std::deque<int> queue(1000, 2);
  std::valarray<double> sums(40);
  std::unique_ptr<Cell[]> owner(new Cell[40]);
  Cell *cells = owner.get();
#pragma omp target teams distribute parallel for
  for (std::size_t r = 0; r < rows.size(); r++) {
    rows[r].back() += cells[r].value * queue[25 * r];
    words[r][words[r].size() - 1] = '!';
    sums[r] = sum(rows[r]);
  }
  failures += sums[39] != 42 || words[0] != "shor!" || words[7].back() != '!';
  Field on_stack;
  failures += on_stack.doubled() != 100 || on_stack.values[49] != 2;
}
