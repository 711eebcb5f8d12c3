#!/usr/bin/env python3
"""Measures how time and memory grow with regions, statements, nesting, files and live mappings."""

from __future__ import annotations

import argparse
import os
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path

C_REGION = """#pragma omp target teams distribute parallel for map(tofrom: a[0:n])
  for (int i = 0; i < n; i++) a[i] += {k};
"""
FORTRAN_REGION = """  !$acc parallel loop copy(a)
  do i = 1, n
    a(i) = a(i) + {k}
  end do
"""
FORTRAN_HEAD = "subroutine s{k}(a, n)\n  integer :: n, i\n  real :: a(n)\n"
MAPPINGS = """#include <stdlib.h>
int main(int argc, char **argv) {
  int n = atoi(argv[1]), *a = calloc(n, 2 * sizeof(int));
  for (int k = 0; k < n; k++) {
#pragma omp target enter data map(to: a[2 * k:1])
  }
  for (int k = 0; k < n; k++) {
#pragma omp target update from(a[2 * k:1])
#pragma omp target exit data map(delete: a[2 * k:1])
  }
}
"""


def repeated(text: str, count: int) -> str:
    return "".join(text.replace("{k}", str(k)) for k in range(count))


def c_functions(count: int) -> str:
    return repeated("void f{k}(float *a, int n) {\n" + C_REGION + "}\n", count)


def c_regions(count: int) -> str:
    return "void f(float *a, int n) {\n" + repeated(C_REGION, count) + "}\n"


def c_statements(count: int) -> str:
    head = "void f(float *a, int n) {\n#pragma acc parallel loop copy(a[0:n])\n  for (int i = 0; i < n; i++) {\n"
    return head + repeated("    float t{k} = a[i] * {k};\n    a[i] += t{k};\n", count // 2) + "  }\n}\n"


def c_kernels_statements(count: int) -> str:
    head = f"void f(double (*a)[{count}], double (*b)[{count}], int n) {{\n#pragma acc kernels copy(a[0:n], b[0:n])\n"
    return head + "  for (int i = 0; i < n; i++) {\n" + repeated("    a[i][{k}] = b[i][{k}] + 1;\n", count) + "  }\n}\n"


def nested_lambdas(depth: int) -> str:
    """Twenty regions, since one takes less time than starting the process."""
    body = "return x + 1;"
    for k in range(depth):
        body = f"auto f{k} = [&](int x) {{\n{body}\n}};\nreturn f{k}(x) + 1;"
    region = f"#pragma omp target map(from: r)\n{{\nauto g = [&](int x) {{\n{body}\n}};\nr = g(n);\n}}\n"
    return repeated("int h{k}(int n) {\nint r = 0;\n" + region + "return r;\n}\n", 20)


def template_library(count: int) -> str:
    """Each class template is instantiated, and reaches the one region."""
    launcher = (
        "template <class Term> int sum(Term term) {\n  int total = 0;\n"
        "#pragma omp target teams loop reduction(+: total)\n"
        "  for (int i = 0; i < 8; i++) total += Term(term).at(i);\n  return total;\n}\n"
    )
    term = (
        "template <class T> struct Term{k} {\n  T scale;\n  T at(int i) const { return scale * T(i); }\n};\n"
        "int sum{k}(int scale) { return sum(Term{k}<int>{scale}); }\n"
    )
    return launcher + repeated(term, count)


def fortran_procedures(count: int) -> str:
    return repeated(FORTRAN_HEAD + FORTRAN_REGION + "end\n", count)


def fortran_regions(count: int) -> str:
    return repeated(FORTRAN_HEAD, 1) + repeated(FORTRAN_REGION, count) + "end\n"


def fortran_statements(count: int) -> str:
    body = FORTRAN_REGION.replace("    a(i) = a(i) + {k}\n", repeated("    a(i) = a(i) + {k}\n", count))
    return repeated(FORTRAN_HEAD, 1) + body + "end\n"


SOURCES: dict[str, tuple[str, Callable[[int], str], int]] = {
    "C, a region in each function": ("a.c", c_functions, 1),
    "C, regions in one function": ("a.c", c_regions, 1),
    "C, statements in one region": ("a.c", c_statements, 2),
    "C, statements in a `kernels` loop": ("a.c", c_kernels_statements, 1),
    "C++, a region in each function": ("a.cpp", c_functions, 1),
    "C++, regions in one function": ("a.cpp", c_regions, 1),
    "C++, class templates that reach one region": ("a.cpp", template_library, 1),
    "Fortran, a region in each procedure": ("a.f90", fortran_procedures, 1),
    "Fortran, regions in one procedure": ("a.f90", fortran_regions, 1),
    "Fortran, statements in one region": ("a.f90", fortran_statements, 2),
}


def cost(command: list[str | Path], folder: Path) -> tuple[float, float]:
    """CPU seconds and MiB."""
    with subprocess.Popen(command, cwd=folder) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"{command} failed")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("offramp", type=Path, help="a release build")
    parser.add_argument("--size", type=int, default=500, help="the smaller number of regions")
    parser.add_argument("--only", default="", help="the rows whose name holds this text")
    options = parser.parse_args()
    offramp = options.offramp.resolve()
    translate: list[str | Path] = [offramp, "translate", "--backend=cuda", "--arch=sm_90", "-o", "out"]

    def row(name: str, size: int, prepare: Callable[[Path, int], list[str | Path]]) -> None:
        if options.only not in name:
            return
        costs = []
        # The first run fills the cache.
        for count in (1, size, 10 * size):
            with tempfile.TemporaryDirectory() as folder:
                costs.append(cost(prepare(Path(folder), count), Path(folder)))
        cells = " | ".join(f"{seconds:.2f} s, {memory:.0f} MiB" for seconds, memory in costs[1:])
        print(f"| {name} | {size:,} | {cells} |", flush=True)

    def one_file(name: str, text: Callable[[int], str]) -> Callable[[Path, int], list[str | Path]]:
        def prepare(folder: Path, count: int) -> list[str | Path]:
            (folder / name).write_text(text(count))
            return [*translate, name]

        return prepare

    def files(folder: Path, count: int) -> list[str | Path]:
        for k in range(count):
            (folder / f"f{k}.c").write_text(c_functions(1).replace("f0", f"f{k}"))
        return [*translate, *(f"f{k}.c" for k in range(count))]

    def headers(folder: Path, count: int) -> list[str | Path]:
        files(folder, count)
        (folder / "a.c").write_text(repeated('#include "f{k}.c"\n', count))
        return [*translate, "a.c"]

    def mappings(folder: Path, count: int) -> list[str | Path]:
        (folder / "a.c").write_text(MAPPINGS)
        cost([offramp, "cc", "--backend=sim", "-O2", "a.c"], folder)
        return ["./a.out", str(count)]

    print("| What grows | n | Cost of n | Cost of 10 n |\n|---|--:|--:|--:|")
    for title, (name, text, factor) in SOURCES.items():
        row(title, factor * options.size, one_file(name, text))
    row("C++, depth of nested lambdas", 10, one_file("a.cpp", nested_lambdas))
    row("Sources in one command", options.size, files)
    row("Headers with a region each", options.size, headers)
    row("Live mappings, on the simulator", 40 * options.size, mappings)


if __name__ == "__main__":
    main()
