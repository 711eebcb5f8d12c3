"""Makes a program of many cases from a seed. Run with a number, it starts at the case of that number.

It prints `NAME end` after each case, so that a stop can be laid at the right one.
"""

from __future__ import annotations

import random
from dataclasses import dataclass, replace

import generate
import typed_fortran
import write_c
import write_fortran
from case import Case
from tree import SIZE_VALUE
from typed import compose

# Nests of parallel constructs come from `generate`.
KINDS = list(dict.fromkeys(["nests", *compose.FEATURES, *typed_fortran.FEATURES]))
# A nest takes as long to compile as eight other cases, so a program that has other kinds has only this many.
NESTS = 5
# The C++ forms of the headers leave the overloads of `sqrt` and `abs` in `std`.
HEADERS = {
    "c": ["math.h", "stdbool.h", "stdio.h", "stdlib.h", "string.h"],
    "cpp": ["cmath", "cstdio", "cstdlib", "cstring"],
}


def indented(lines: list[str]) -> list[str]:
    found, depth = [], 0
    for line in lines:
        depth -= line.startswith("}")
        found.append(line if line.startswith("#") else "  " * depth + line)
        depth += line.endswith("{")
    return found


@dataclass(frozen=True)
class Program:
    seed: int
    language: str
    flags: list[str]
    cases: list[Case]

    @property
    def file_name(self) -> str:
        return f"seed{self.seed}.{self.language}"

    def only(self, cases: list[Case]) -> Program:
        return replace(self, cases=cases)

    def prelude(self) -> str:
        if self.language == "f90":
            return write_fortran.PRELUDE + typed_fortran.PRELUDE
        has_complex = any("std::complex" in case.tags for case in self.cases)
        includes = "".join(f"#include <{name}>\n" for name in HEADERS[self.language] + ["complex"] * has_complex)
        return f"// flags: {' '.join(self.flags)}\n" * bool(self.flags) + includes + write_c.PRELUDE + compose.prelude()

    def main(self) -> list[str]:
        if self.language == "f90":
            return [
                "program compared",
                "use support, only: finish",
                *(f"use of_{case.name}, only: {case.name}" for case in self.cases),
                "character(9) :: word",
                "integer :: first = 0",
                "call get_command_argument(1, word)",
                "if (word /= '') read (word, *) first",
                *(
                    f"if (first <= {k}) then; call {case.callee}({SIZE_VALUE}_8); call finish('{case.name}'); end if"
                    for k, case in enumerate(self.cases)
                ),
                "end program",
            ]
        return [
            "int main(int argc, char **argv) {",
            "  int first = argc > 1 ? atoi(argv[1]) : 0;",
            "  setvbuf(stdout, NULL, _IOLBF, 0);",
            *(
                f'  if (first <= {k}) {case.callee}({SIZE_VALUE}), puts("{case.name} end");'
                for k, case in enumerate(self.cases)
            ),
            "}",
        ]

    def text(self) -> str:
        lines = [line for case in self.cases for line in case.lines]
        return self.prelude() + "\n".join([*(lines if self.language == "f90" else indented(lines)), *self.main(), ""])

    def case_at(self, line: int) -> Case | None:
        start = self.prelude().count("\n") + 1
        for case in self.cases:
            if start <= line < start + len(case.lines):
                return case
            start += len(case.lines)
        return None


def nest(name: str, seed: int, model: str, language: str) -> Case:
    procedure = generate.Generator(seed, model, language == "f90").case(name)
    if language == "f90":
        return Case(name, ["nests"], [], write_fortran.write(procedure, model), name)
    is_template = language == "cpp" and seed % 2 == 1
    lines = write_c.write(procedure, model, language == "cpp", is_template)
    return Case(name, ["nests"], [], lines, f"{name}<value>" if is_template else name)


def make(seed: int, languages: list[str], count: int, kinds: list[str]) -> Program:
    """It has no cases if its language and model have none of the kinds."""
    model, language = ["omp", "acc"][seed % 2], languages[seed // 2 % len(languages)]
    file = compose.new_file(random.Random(seed), model, language == "cpp")
    known = typed_fortran.kinds_for(model) if language == "f90" else compose.kinds_for(model, language == "cpp")
    typed = [kind for kind in known if kind in kinds]
    cases = []
    for index in range(count):
        name, chooser = f"case{index}", random.Random(f"{seed} {index}")
        if "nests" in kinds and (index < NESTS or not typed):
            cases.append(nest(name, seed * 1000 + index, model, language))
        elif typed and language == "f90":
            cases.append(typed_fortran.case(name, chooser, model, typed))
        elif typed:
            cases.append(compose.case(name, chooser, file, typed))
    return Program(
        seed, language, ["-fno-strict-aliasing"] * (language != "f90" and not file.has_strict_aliasing), cases
    )
