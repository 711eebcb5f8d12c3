"""One case in the making: its variables, the ways to reach them, and what its statements may draw on.

A feature adds views, sources, effects and steps to the scene. Statements then pick among all of them at random, which
is how features come to meet.
"""

from __future__ import annotations

import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import TypeVar

from .values import (
    DOUBLE,
    FLOAT,
    INT,
    LONG,
    NUMBERS,
    TYPES,
    UINT,
    Type,
    Value,
    cast,
    combine,
    limit_of,
    literal,
    promoted,
    select,
    whole,
)

Item = TypeVar("Item")

LENGTH = 300
# How far a sum that does not wrap may grow.
TOTALS = {INT: 1 << 24, LONG: 1 << 50, FLOAT: 1 << 20, DOUBLE: 1 << 48}
VENDOR_NAMES = ["threadIdx", "blockIdx", "blockDim", "gridDim", "warpSize", "dim3", "float4", "offramp", "y1", "trip"]
CXX_KEYWORDS = ["new", "class", "this", "template", "operator", "namespace"]


@dataclass(eq=False)
class Storage:
    """What a data clause names."""

    name: str
    # "scalar", "aggregate", "pointer", or "declared" for a global that lives on the device.
    form: str
    section: str = ""
    # Whether the host has made another way to it, so that the region may use it without its name.
    is_exposed: bool = False
    # Whether a pointer in other data leads to it, which only an enclosing construct can make good.
    is_held: bool = False
    is_reduced: bool = False


@dataclass(frozen=True)
class View:
    """A way to reach a scalar, or with a length the elements of an array, whose subscript replaces `@`."""

    pattern: str
    type: Type
    length: int
    limit: int
    storage: Storage | None = None
    tag: str = ""
    works_on_host: bool = True

    @property
    def is_total(self) -> bool:
        """Whether it has room for a sum."""
        return self.type.wraps or self.limit == TOTALS[self.type]

    def at(self, subscript: str | int) -> str:
        return self.pattern.replace("@", str(subscript))

    def pinned(self, subscript: str) -> View:
        return replace(self, pattern=self.at(subscript), length=0)

    def address(self, offset: int = 0) -> str:
        if self.pattern.endswith("[@]"):
            return self.pattern.removesuffix("[@]") + (f" + {offset}" if offset else "")
        return f"&{self.at(offset)}"


def local(text: str, kind: Type, tag: str = "") -> View:
    return View(text, kind, 0, limit_of(kind), tag=tag)


@dataclass(frozen=True)
class Counter:
    """In its loop's body it lies between 0 and `highest`."""

    name: str
    type: Type
    highest: int


@dataclass
class File:
    """What the cases of one program share."""

    model: str
    is_cxx: bool
    has_strict_aliasing: bool
    # The library's names that a case may define at file scope, and those of them that none has yet.
    global_names: set[str]
    free_names: set[str]


class Scene:
    def __init__(self, name: str, chooser: random.Random, file: File, kinds: list[str]) -> None:
        self.name, self.random, self.file, self.kinds = name, chooser, file, kinds
        self.names: set[str] = set()
        self.tags: set[str] = set()
        # The type that the case's template parameter stands for.
        self.parameter = self.pick(NUMBERS) if file.is_cxx and self.chance(0.25) else None
        # The share of a total's range that no statement has claimed.
        self.room = 0.9
        # Whether a second run of the region would begin as it does with no directives.
        self.is_repeatable = True

        # Text, in the order in which it is written.
        self.definitions: list[str] = []
        self.declarations: list[str] = []
        self.namesakes: list[str] = []
        self.preparations: list[str] = []
        self.openings: list[str] = []
        self.reports: list[str] = []

        self.storages: list[Storage] = []
        # Arrays that only the device uses, and the clauses that the region needs if it holds a name.
        self.scratch: list[str] = []
        self.clauses: dict[str, str] = {}
        # Variables by their own names, and every view.
        self.variables: list[View] = []
        self.views: list[View] = []
        # Expressions that change nothing, those of them that only the host may run, and calls that change something.
        self.sources: list[Callable[[Scope], Value]] = []
        self.host_sources: list[Callable[[Scope], Value]] = []
        self.effects: list[Callable[[Scope], Value]] = []
        # Statements for a loop's body, and for between two loops.
        self.steps: list[Callable[[Scope], list[str]]] = []
        self.interludes: list[Callable[[Scope], list[str]]] = []

    def chance(self, share: float) -> bool:
        return self.random.random() < share

    def pick(self, items: Sequence[Item]) -> Item:
        return self.random.choice(items)

    def in_model(self, omp: str, acc: str) -> str:
        return omp if self.file.model == "omp" else acc

    def pragma(self, omp: str, acc: str) -> str:
        return f"#pragma {self.file.model} {self.in_model(omp, acc)}"

    def fresh(self, prefix: str) -> str:
        name = self.pick(VENDOR_NAMES + ([] if self.file.is_cxx else CXX_KEYWORDS))
        if "names" not in self.kinds or name in self.names or self.chance(0.7):
            name = f"{prefix}{len(self.names)}"
        self.names.add(name)
        return name

    def fresh_global(self, prefix: str) -> str:
        name = f"{self.name}_{prefix}{len(self.names)}"
        self.names.add(name)
        return name

    def spell(self, kind: Type) -> str:
        return "T" if kind == self.parameter else kind.name

    def keep(self, name: str, form: str, section: str = "") -> Storage:
        self.storages.append(Storage(name, form, section))
        return self.storages[-1]

    def report(self, name: str, text: str) -> None:
        self.reports.append(f'show_number("{self.name} {name}", {text});')

    def track(self, view: View, start: int | None = None) -> View:
        """Gives a variable its first values, random or all `start`, and prints it at the end."""
        assert view.storage
        if not view.length:
            first = self.pick([0, 1, 1, 5, -3, 100]) if start is None else start
            self.declarations.append(f"{view.pattern} = {first};")
            self.report(view.storage.name, view.pattern)
            return view
        span = self.pick([3, 40, 1000, 1000])
        lowest = self.pick([0, 1, -span // 3, -span // 3])
        spread = f"{self.random.randrange(9999)}, {lowest}, {span}" if start is None else f"0, {start}, 0"
        cells = f"{view.address()}, {view.length}"
        self.declarations.append(f"fill_{view.type.word}({cells}, {spread});")
        self.reports.append(f'show_{view.type.word}("{self.name} {view.storage.name}", {cells});')
        return view

    def limit(self, kind: Type, is_total: bool) -> int:
        return TOTALS[kind] if is_total and not kind.wraps else limit_of(kind)

    def scalar(self, kind: Type, is_total: bool = False, start: int | None = None) -> View:
        name = self.fresh("s")
        self.declarations.append(f"{self.spell(kind)} {name};")
        return self.track(View(name, kind, 0, self.limit(kind, is_total), self.keep(name, "scalar")), start)

    def declared_scalar(self, kind: Type, start: int | None = None) -> View:
        """A global that functions on the device may use."""
        name = self.fresh_global("g")
        self.definitions += [f"{kind.name} {name};", self.pragma(f"declare target({name})", f"declare create({name})")]
        return self.track(View(name, kind, 0, limit_of(kind), self.keep(name, "declared")), start)

    def array(
        self, kind: Type, is_total: bool = False, length: int = LENGTH, form: str = "", start: int | None = None
    ) -> View:
        pointers = [] if "maps" in self.kinds else ["heap", "restrict"]
        form = form or self.pick(["fixed", "fixed", "global", "member", *pointers])
        name = self.fresh_global("a") if form == "global" else self.fresh("a")
        element, pattern = self.spell(kind), f"{name}[@]"
        if form == "global":
            self.definitions.append(f"static {kind.name} {name}[{length}];")
        elif form == "member":
            self.definitions.append(f"struct {self.name}_{name} {{ short before; {kind.name} cells[{length}]; }};")
            self.declarations.append(f"struct {self.name}_{name} {name}; {name}.before = 0;")
            pattern = f"{name}.cells[@]"
        elif form == "fixed":
            self.declarations.append(f"{element} {name}[{length}];")
        else:
            qualifier = "__restrict__ " if form == "restrict" else ""
            self.declarations.append(f"{element} *{qualifier}{name} = ({element} *)malloc({length} * sizeof *{name});")
        storage = self.keep(name, "pointer", f"[0:{length}]") if form in ("heap", "restrict") else None
        storage = storage or self.keep(name, "aggregate")
        return self.track(View(pattern, kind, length, self.limit(kind, is_total), storage), start)

    def publish(self, variable: View) -> View:
        """Lets any statement use the variable."""
        self.variables.append(variable)
        self.views.append(variable)
        return variable

    def any_array(self) -> View:
        return self.pick([variable for variable in self.variables if variable.length])

    def any_scalar(self) -> View:
        return self.pick([each for each in self.variables if each.storage and each.storage.form == "scalar"])

    def expose(self, view: View, is_held: bool = False) -> View:
        assert view.storage
        view.storage.is_exposed = True
        view.storage.is_held |= is_held
        return view

    def allowance(self, view: View, weight: int) -> int:
        """How much a statement that runs `weight` times may add to a total each time."""
        claimed = self.room / 4
        self.room -= claimed
        return int(view.limit * claimed) // weight


@dataclass(frozen=True)
class Scope:
    """What the code at one place may read and write."""

    scene: Scene
    readable: list[View]
    writable: list[View] = field(default_factory=list)
    sources: list[Callable[[Scope], Value]] = field(default_factory=list)
    counters: tuple[Counter, ...] = ()
    # How many times the code runs, at most.
    weight: int = 1
    # Whether it runs in order on the device, so that it may use the scene's effects and steps.
    is_ordered: bool = False
    # Whether the case's parameter `n`, which is 7, is in sight.
    has_size: bool = True

    def inside(self, counter: Counter, trips: int) -> Scope:
        return replace(self, counters=(*self.counters, counter), weight=self.weight * max(trips, 1))

    def owning(self, *views: View) -> Scope:
        return replace(self, readable=[*self.readable, *views, *views], writable=[*self.writable, *views])

    def subscript(self, length: int) -> str:
        """It reads no memory. Mostly it is the counter, so that one odd access decides whether a loop is parallel."""
        scene = self.scene
        if not self.counters or scene.chance(0.04):
            return str(scene.random.randrange(min(length, 8)))
        outer, inner = self.counters[0], self.counters[-1]
        name, highest = outer.name, outer.highest
        if inner is not outer and scene.chance(0.8):
            row = inner.highest + scene.pick([1, 1, 1, 0])
            name, highest = f"({name} * {row} + {inner.name})", highest * row + inner.highest
        if "loops" in scene.kinds and scene.chance(0.25):
            scene.tags.add("subscript that wraps")
            name, highest = scene.pick(
                [
                    (f"(unsigned char)({name} * {scene.pick([4, 16, 256])})", 255),
                    (f"(unsigned char)({name} + 250)", 255),
                    (f"(bool){name}", 1),
                    (f"{name} * 65536u * 65536u", 0 if max(outer.type.bits, inner.type.bits) < 64 else 1 << 60),
                    (f"(unsigned){name} * 2147483648u + (unsigned){name} * 2147483648u", 0),
                    (f"(unsigned){name} + 2u + 4294967295u", highest + 1),
                ]
            )
        elif scene.chance(0.12):
            mirrored = (f"{highest} - {name}", highest)
            name, highest = scene.pick([(f"{name} + 1", highest + 1), (f"2 * {name}", 2 * highest), mirrored])
        return name if highest < length else f"({name}) % {length}"

    def place(self, view: View) -> str:
        self.scene.tags.add(view.tag)
        return view.at(self.subscript(view.length)) if view.length else view.pattern

    def load(self, view: View) -> Value:
        return Value(self.place(view), view.type, view.limit)

    def constant(self) -> Value:
        scene, number = self.scene, self.scene.random.randrange(1, 20)
        return scene.pick(
            [
                literal(number),
                literal(-number),
                Value("n" if self.has_size else "7", INT, 7),
                Value(f"{number * 200000000}u", UINT, UINT.largest),
                Value(f"{(1 << 32) + number}L", LONG, 1 << 33),
                Value(f"{number / 4}", DOUBLE, 5),
                Value(f"{number / 4}f", FLOAT, 5),
            ]
        )

    def operand(self) -> Value:
        scene = self.scene
        if self.sources and scene.chance(0.4):
            return scene.pick(self.sources)(replace(self, sources=[]))
        if self.readable and scene.chance(0.75):
            return self.load(scene.pick(self.readable))
        if self.counters and scene.chance(0.6):
            counter = scene.pick(self.counters)
            return Value(counter.name, counter.type, counter.highest)
        return self.constant()

    def operation(self, depth: int = 0) -> Value:
        operator = self.scene.pick(["+", "+", "+", "-", "*", "^"])
        return combine(operator, self.expression(depth + 1), self.expression(depth + 1))

    def test(self) -> Value:
        scene = self.scene
        if scene.chance(0.5):
            return combine("&", self.operand(), literal(scene.pick([1, 3, 7])))
        return combine(scene.pick(["<", ">", "!="]), self.operand(), self.operand())

    def expression(self, depth: int = 0) -> Value:
        scene, kind = self.scene, self.scene.random.random() + 0.3 * depth
        if kind < 0.36:
            return self.operation(depth)
        if kind < 0.4:
            return select(self.test(), self.operand(), self.operand())
        if kind < 0.44:
            return cast(self.expression(depth + 1), scene.pick(TYPES))
        if kind < 0.47:
            value = whole(self.operand())
            return Value(f"({value.text} {scene.pick(['/', '>>'])} 3)", promoted(value.type), value.bound)
        return self.operand()
