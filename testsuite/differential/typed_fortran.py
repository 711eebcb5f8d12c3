"""Composes a case of Fortran with mixed kinds, aliases and calls, whose loops promise nothing or keep to a clause.

As in `typed`, every value has a bound and every real is a whole number of quarters. Nothing wraps in Fortran.
"""

from __future__ import annotations

import random
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeVar

from case import Case
from typed.values import Type, Value
from write_fortran import continued

Item = TypeVar("Item")

TYPES = [Type(f"integer({size})", 8 * size) for size in (1, 2, 4, 8)]
TYPES += [Type(f"real({size})", 8 * size, is_real=True) for size in (4, 8)]
INTEGER, WIDE = TYPES[2], TYPES[3]
# An assignment stores no more than this, which fits every kind. Arrays run from 0 to LAST.
STORED, LAST = 100, 199
INTRINSICS = {"dim": 2, "sign": 2, "modulo": 2, "hypot": 2, "abs": 1, "sqrt": 1, "nint": 1, "sum": 1, "size": 1}

PRELUDE = """module numbers
implicit none
contains
subroutine spread_out(cells, seed)
  real(8) :: cells(:)
  integer :: seed, k
  cells = [(mod(k * k * 7 + k * seed, 397) * 0.25 - 30, k = 1, size(cells))]
end subroutine
subroutine digest(name, cells)
  character(*) :: name
  real(8) :: cells(:)
  integer(8) :: total
  integer :: k
  total = 0
  do k = 1, size(cells)
    total = mod(total * 31 + int(4 * cells(k), 8), 1000003_8)
  end do
  print '(a, 1x, i0)', name, total
end subroutine
end module
"""


@dataclass(frozen=True)
class Place:
    """A scalar, or with `@` for a subscript from 0 to `last` the elements of an array."""

    pattern: str
    type: Type
    last: int = 0
    tag: str = ""


def converted(value: Value, kind: Type) -> Value:
    text = f"{'real' if kind.is_real else 'int'}({value.text}, {kind.bits // 8})"
    return value if value.type == kind else Value(text, kind, value.bound)


def within(value: Value, bound: int) -> Value:
    if value.bound <= bound:
        return value
    text = f"mod({converted(value, WIDE).text}, {bound}_8)"
    return Value(f"({text} * 0.25)", TYPES[4], bound) if value.type.is_real else Value(text, WIDE, bound)


def combine(operator: str, left: Value, right: Value) -> Value:
    left, right = within(left, 2000), within(right, 2000)
    if operator == "*" and left.type.is_real and right.type.is_real:
        right = converted(right, INTEGER)
    bound = left.bound * right.bound if operator == "*" else left.bound + right.bound
    kind = max(left.type, right.type, key=lambda each: (each.is_real, each.bits))
    if bound > kind.largest:
        left, kind = converted(left, INTEGER), INTEGER
    return Value(f"({left.text} {operator} {right.text})", kind, bound)


class Composer:
    def __init__(self, name: str, chooser: random.Random, model: str) -> None:
        self.name, self.random, self.model = name, chooser, model
        self.count = 0
        self.tags: set[str] = set()
        # Text, in the order in which it is written.
        self.declarations: list[str] = []
        self.statement_functions: list[str] = []
        self.starts: list[str] = []
        self.reports: list[str] = []
        self.procedures: list[str] = []
        self.associations: list[str] = []
        # The variables, those of them that the host has made pointers to, and the pointers.
        self.variables: list[str] = []
        self.targets: list[str] = []
        self.pointers: list[str] = []
        self.counters: list[str] = []
        self.highest = 0
        self.arrays = [self.variable(self.pick(TYPES), LAST) for _ in range(2)]
        self.places = [*self.arrays, *self.arrays, self.variable(self.pick(TYPES))]
        self.sources: list[Callable[[], Value]] = []
        # Statements for a loop that runs in order, and parts of a parallel one with the clause that each needs.
        self.steps: list[Callable[[], list[str]]] = []
        self.parts: list[Callable[[], tuple[list[str], str]]] = []

    def chance(self, share: float) -> bool:
        return self.random.random() < share

    def pick(self, items: Sequence[Item]) -> Item:
        return self.random.choice(items)

    def fresh(self, prefix: str) -> str:
        self.count += 1
        return f"{prefix}{self.count}"

    def variable(self, kind: Type, last: int = 0) -> Place:
        name = self.fresh("a" if last else "s")
        self.variables.append(name)
        self.declarations.append(f"{kind.name}, target :: {name}{f'(0:{last})' if last else ''}")
        if last:
            self.starts += [f"call spread_out(cells, {self.random.randrange(999)})", f"{name} = cells(:{last + 1})"]
        else:
            self.starts.append(f"{name} = {self.pick([0, 1, -3, 50])}")
        self.reports.append(f"call digest('{self.name} {name}', [real({name}, 8)])")
        return Place(f"{name}(@)" if last else name, kind, last)

    def spell(self, place: Place) -> str:
        self.tags.add(place.tag)
        index, highest = (self.counters[-1], self.highest) if self.counters else ("1", 1)
        if self.chance(0.12):
            index, highest = self.pick([(f"{index} + 1", highest + 1), (f"{highest} - {index}", highest), ("2", 2)])
        return place.pattern.replace("@", index if highest <= place.last else f"mod({index}, {place.last + 1})")

    def load(self, place: Place) -> Value:
        return Value(self.spell(place), place.type, STORED)

    def expression(self, depth: int = 0) -> Value:
        if self.chance(0.5 - 0.3 * depth):
            return combine(self.pick("++-*"), self.expression(depth + 1), self.expression(depth + 1))
        if self.sources and depth < 3 and self.chance(0.4):
            return self.pick(self.sources)()
        if self.chance(0.75):
            return self.load(self.pick(self.places))
        number = self.random.randrange(1, 20)
        constants = [Value(f"{number}_2", TYPES[1], 20), Value(f"{number / 4}d0", TYPES[5], 5)]
        return self.pick([*constants, *(Value(counter, INTEGER, LAST) for counter in self.counters)])

    def stored(self, kind: Type | None = None, depth: int = 0) -> str:
        value = within(self.expression(depth), STORED)
        return (converted(value, kind) if kind else value).text

    def formula(self, names: str, kind: Type) -> str:
        """An expression that uses each of a procedure's dummies twice."""
        value = Value("1", INTEGER, 1)
        for name in names * 2:
            value = combine(self.pick("+-"), combine("*", value, Value("3", INTEGER, 3)), Value(name, kind, STORED))
        return within(value, STORED).text

    def procedure(self, head: str, *lines: str) -> None:
        routine = "!$omp declare target" if self.model == "omp" else "!$acc routine seq"
        self.procedures += [head, routine, *lines, "end " + ("function" if "function" in head else "subroutine")]

    def update(self, place: str, kind: Type, operator: str, commutes: bool) -> str:
        """A sum may take about a thousand of these."""
        if operator == "+":
            values = [within(self.expression(), 10 if kind.bits == 16 else 1000) for _ in range(self.pick([1, 1, 2]))]
            values = [converted(v, WIDE) if commutes and v.type.is_real > kind.is_real else v for v in values]
            self.tags |= {f"+ of {value.type.name} into {kind.name}" for value in values}
            return f"{place} = {place} {' '.join(self.pick(['+ ', '+ ', '- ']) + value.text for value in values)}"
        self.tags.add(f"{operator} into {kind.name}")
        if operator in ("max", "min") and self.chance(0.5):
            value = self.stored(kind if commutes else None)
            return f"if ({value} {'>' if operator == 'max' else '<'} {place}) {place} = {value}"
        return f"{place} = {operator}({', '.join(self.random.sample([place, self.stored(kind)], 2))})"

    def operator(self, kind: Type) -> str:
        return self.pick(["max", "min", *["+"] * 4 * (kind.bits > 8), *["ieor", "ior"] * (not kind.is_real)])

    def add_reduction(self) -> None:
        total = self.variable(self.pick(TYPES))
        operator = self.operator(total.type)
        self.steps.append(lambda: [self.update(total.pattern, total.type, operator, False)])

    def add_array_reduction(self) -> None:
        def part() -> tuple[list[str], str]:
            total = self.variable(self.pick(TYPES), self.pick([2, 15, 63]))
            operator, name = self.operator(total.type), self.variables[-1]
            return [self.update(self.spell(total), total.type, operator, True)], f"reduction({operator}: {name})"

        self.parts.append(part)

    def add_atomic(self) -> None:
        def part() -> tuple[list[str], str]:
            cells = self.variable(self.pick(TYPES[1:]), LAST)
            place, operator = cells.pattern.replace("@", self.counters[-1]), self.pick("+-*")
            value = within(self.expression(), STORED)
            value = converted(value, INTEGER) if operator == "*" and cells.type.is_real else value
            self.tags.add(f"atomic {operator} of {value.type.name} into {cells.type.name}")
            operands = self.random.sample([place, value.text], 2)
            return [f"!${self.model} atomic update", f"{place} = {f' {operator} '.join(operands)}"], ""

        self.parts.append(part)

    def add_alias(self) -> None:
        original, name, first = self.pick(self.places[:5]), self.fresh("p"), self.pick([0, 1, 1, 2, 60])
        variable = original.pattern.partition("(")[0]
        if not original.last or self.chance(0.5):
            last = original.last and LAST - first
            self.declarations.append(f"{original.type.name}, pointer :: {name}{'(:)' * bool(last)}")
            self.starts.append(f"{name}(0:) => {variable}({first}:)" if last else f"{name} => {variable}")
            self.targets.append(variable)
            self.pointers.append(name)
            alias = Place(f"{name}(@)" if last else name, original.type, last, "pointer")
        else:
            section, last = self.pick([(f"{first}:", LAST - first), (f"{LAST}:0:-1", LAST), ("::2", LAST // 2)])
            self.associations.append(f"{name} => {variable}({section})")
            alias = Place(f"{name}(@ + 1)", original.type, last, "associate")
        self.places += [alias, alias]

        def step() -> list[str]:
            target, source = self.random.sample([alias, original], 2)
            return [
                f"{self.spell(target)} = {within(combine('+', self.load(source), self.expression(1)), STORED).text}"
            ]

        self.steps.append(step)

    def add_call(self) -> None:
        kind, name = self.pick(TYPES), self.pick(["get", "next", "move"]) + str(self.count)
        state = self.variable(kind).pattern
        change = [f"{kind.name} :: s, x", f"s = {self.formula('sx', kind)}"]
        self.procedure(f"{kind.name} function {name}(s, x)", *change, f"{name} = s")
        self.procedure(f"subroutine {name}_twice(s, x)", *change, change[-1])
        outer = self.add_statement_function(kind)

        def step() -> list[str]:
            call, target = f"{name}({state}, ({self.stored(kind)}))", self.spell(self.pick(self.places))
            tag, line = self.pick(
                [
                    ("function with an effect", f"{target} = {call}"),
                    ("effect in a statement function's argument", f"{target} = {outer}({call})"),
                    ("parenthesised argument", f"call {name}_twice({state}, ({state}))"),
                ]
            )
            self.tags.add(tag)
            return [line]

        self.steps.append(step)

    def offer(self, name: str, kind: Type, arguments: int, tag: str) -> None:
        def source() -> Value:
            self.tags.add(tag)
            return Value(f"{name}({', '.join(self.stored(kind, 3) for _ in range(arguments))})", kind, STORED)

        self.sources.append(source)

    def add_statement_function(self, kind: Type) -> str:
        name, dummy = self.fresh("f"), "bdegjkmquvwyz"[len(self.statement_functions)]
        self.declarations.append(f"{kind.name} :: {name}, {dummy}")
        self.statement_functions.append(f"{name}({dummy}) = {self.formula(dummy, kind)}")
        return name

    def add_meaning(self) -> None:
        kind = self.pick(TYPES)
        if self.chance(0.5):
            self.offer(self.add_statement_function(kind), kind, 1, "statement function")
            return

        def step() -> list[str]:
            # It hides the case's scalar, which may have another type.
            hidden, inner = self.places[4], Place(self.places[4].pattern, kind, tag="block with a namesake")
            outside, self.places = self.places, [place for place in self.places if place != hidden]
            lines = [
                f"{inner.pattern} = {self.stored()}",
                f"{self.spell(self.pick(self.arrays))} = {self.spell(inner)}",
            ]
            self.places = outside
            return ["block", f"{kind.name} :: {inner.pattern}", *lines, "end block"]

        self.steps.append(step)

    def add_namesake(self) -> None:
        name = self.pick([name for name in INTRINSICS if not any(f" {name}(" in line for line in self.procedures)])
        kind, dummies = self.pick(TYPES), "xy"[: INTRINSICS[name]]
        listed = ", ".join(dummies)
        lines = [f"{kind.name}, intent(in) :: {listed}", f"{name} = {self.formula(dummies, kind)}"]
        self.procedure(f"{kind.name} function {name}({listed})", *lines)
        self.offer(name, kind, len(dummies), f"own {name}")

    def statement(self) -> list[str]:
        if self.steps and self.chance(0.7):
            lines = self.pick(self.steps)()
        else:
            lines = [f"{self.spell(self.pick(self.places))} = {self.stored()}"]
        if self.chance(0.1):
            return [f"if ({self.expression(1).text} > {self.expression(1).text}) then", *lines, "end if"]
        return lines

    def open_loop(self, trips: int) -> str:
        counter, self.highest = self.fresh("i"), trips
        self.counters = [counter]
        self.declarations.append(f"integer :: {counter}")
        end = self.pick([f"int(n) {trips - 7:+}", str(trips)])
        return f"do {counter} = {self.pick([f'1, {end}'] * 4 + [f'{end}, 1, -1', f'1, {end}, 3'])}"

    def ordered_region(self) -> tuple[str, list[str]]:
        lines: list[str] = []
        for _ in range(self.pick([1, 1, 1, 2])):
            lines.append(self.open_loop(self.pick([0, 1, 7, 33, 33, 70, 70, 130])))
            lines += [*(line for _ in range(self.pick([1, 1, 2, 3])) for line in self.statement()), "end do"]
        if self.associations:
            lines = [f"associate ({', '.join(self.associations)})", *lines, "end associate"]
        directive = "target" if self.model == "omp" else self.pick(["kernels"] * 5 + ["serial"])
        return directive, [*lines, f"!${self.model} end {directive}"]

    def parallel_region(self) -> tuple[str, list[str]]:
        """It reads the case's places, and writes only to variables of its own."""
        self.places = [place for place in self.places if place.tag != "associate"]
        head = self.open_loop(self.pick([1, 7, 70, 190]))
        parts = [part() for part in self.parts]
        directive = "target teams distribute parallel do" if self.model == "omp" else "parallel loop"
        lines = [head, *(line for some, _ in parts for line in some), "end do"]
        return " ".join([directive, *(clause for _, clause in parts)]), lines

    def region(self) -> list[str]:
        directive, body = self.parallel_region() if self.parts else self.ordered_region()
        words, sentinel = set(re.findall(r"\w+", " ".join(body))), f"!${self.model}"
        clause, data = ("map(tofrom: {})", "target data") if self.model == "omp" else ("copy({})", "data")
        implied = [name for name in self.variables if (name[0] == "a" or "kernels" in directive) and self.chance(0.5)]
        named = [name for name in self.variables + self.pointers if name in words and name not in implied]
        lines = [f"{sentinel} {directive} {clause.format(', '.join(named)) * bool(named)}", *body]
        if not self.targets:
            return lines
        return [
            f"{sentinel} {data} {clause.format(', '.join(sorted({*self.targets})))}",
            *lines,
            f"{sentinel} end {data}",
        ]

    def lines(self) -> list[str]:
        region = self.region()
        lines = [f"module of_{self.name}", "use numbers", "implicit none", "contains", f"subroutine {self.name}(n)"]
        lines += ["integer(8) :: n", f"real(8) :: cells({LAST + 1})", *self.declarations, *self.statement_functions]
        lines += [*self.starts, *region, *self.reports, "end subroutine", *self.procedures, "end module"]
        split = (line.split(" ", 1) if line.startswith("!$") else ("", line) for line in lines)
        return [part for sentinel, text in split for part in continued(text, sentinel and f"{sentinel} ")]


FEATURES: dict[str, Callable[[Composer], None]] = {
    "reductions": Composer.add_reduction,
    "array-reductions": Composer.add_array_reduction,
    "atomics": Composer.add_atomic,
    "aliases": Composer.add_alias,
    "calls": Composer.add_call,
    "meaning": Composer.add_meaning,
    "names": Composer.add_namesake,
}


def kinds_for(model: str) -> list[str]:
    return [kind for kind in FEATURES if model == "acc" or kind != "reductions"]


def case(name: str, chooser: random.Random, model: str, offered: list[str]) -> Case:
    """A case of one of the kinds that are offered, or often of several."""
    kinds, composer = [chooser.choice(offered)], Composer(name, chooser, model)
    while len(kinds) < 4 and chooser.random() < 0.4:
        kinds.append(chooser.choice(offered))
    for kind in kinds:
        FEATURES[kind](composer)
    lines = composer.lines()
    return Case(name, list(dict.fromkeys(kinds)), sorted(composer.tags - {""}), lines, name)
