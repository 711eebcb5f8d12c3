#!/usr/bin/env python3
"""Takes each Fortran type through every rank and kind of storage, in each kind of clause and statement. The program
must print what it does under gfortran with the directives off."""

import argparse
import itertools
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Kind:
    """`make` turns the integer {} into the type, and `number` turns a value back."""

    spelling: str
    make: str
    number: str
    reduction: str = ""
    combine: str = "{} + {}"


def numeric(name: str, kind: int) -> Kind:
    convert = {"integer": "int", "real": "real", "complex": "cmplx"}[name]
    return Kind(f"{name}({kind})", f"{convert}({{}}, kind={kind})", "int({})", "+")


TYPES = {
    **{f"integer{kind}": numeric("integer", kind) for kind in (1, 2, 4, 8)},
    **{f"{name}{kind}": numeric(name, kind) for name in ("real", "complex") for kind in (4, 8)},
    **{
        f"logical{kind}": Kind(
            f"logical({kind})", f"logical(mod({{}}, 2) == 1, {kind})", "merge(1, 0, {})", ".neqv.", "{} .neqv. {}"
        )
        for kind in (1, 4, 8)
    },
    "character": Kind("character(3)", "repeat('a', mod({}, 4))", "len_trim({})"),
    "derived": Kind("type(pair)", "pair({}, 0.5d0)", "{}%key"),
}
STORAGES = ("explicit", "assumed", "allocatable", "pointer", "component", "associate")
EXTENTS = (3, 2, 2)

# As OpenACC and OpenMP spell them.
DIRECTIVES = {
    "loop": ("parallel loop", "target teams distribute parallel do"),
    "serial": ("serial", "target"),
    "array": ("kernels", "target"),
    "copy": ("copy(", "map(tofrom: "),
    "in": ("copyin(", "map(to: "),
    "out": ("copyout(", "map(from: "),
    "enter": ("enter data", "target enter data"),
    "exit": ("exit data", "target exit data"),
    "push": ("update device(", "target update to("),
    "pull": ("update self(", "target update from("),
    "routine": ("routine seq", "declare target"),
}


def statements(kind: Kind, x: str, rank: int, storage: str, words: dict[str, str]) -> list[str]:
    """What one procedure does with the variable `x`. A line that starts with `!` is a directive."""
    rest = ", 1" * (rank - 1)
    first, own, part = (f"{x}({subscript}{rest})" if rank else x for subscript in ("1", "i", "2:3"))
    trips, make, number = 3 if rank else 1, kind.make.format, kind.number.format
    lines = [
        f"!{words['loop']} {words['copy']}{x})",
        f"do i = 1, {trips}; {own} = {make(number(own) + ' + i')}; end do",
        f"!{words['enter']} {words['in']}{x})",
        f"{part} = {make(5)}",
        f"!{words['push']}{part})",
        f"!{words['array']} {words['copy']}{x})",
        f"{x} = merge({x}, {make(1)}, {number(x)} > 2)" if kind.reduction else f"{first} = {make(4)}",
        f"call bump({x})",
        f"call bump_{rank}({x})" if rank else "continue",
        f"!end {words['array']}",
        f"!{words['pull']}{part})",
        f"!{words['exit']} {words['out']}{x})",
    ]
    # A pointer's copy is not a copy of its target, and only a variable can be listed.
    if storage in ("explicit", "assumed", "allocatable"):
        lines += [
            f"saved = {x}",
            f"!{words['loop']} firstprivate({x}) {words['copy']}seen)",
            f"do i = 1, {trips}; seen(i) = {number(own)}; end do",
            f"!{words['loop']} private({x}) {words['copy']}seen)",
            f"do i = 1, 3; {x} = {make('i')}; seen(i) = seen(i) + {number(first)}; end do",
            f"{x} = saved",
        ]
        if kind.reduction:
            lines += [
                f"!{words['loop']} reduction({kind.reduction}: {x})",
                f"do i = 1, 3; {first} = {kind.combine.format(first, make('i'))}; end do",
            ]
    return [*lines, f"print *, '{storage} {rank}', seen, {number(x)}"]


def procedure(kind: Kind, rank: int, storage: str, words: dict[str, str]) -> tuple[list[str], list[str]]:
    """The procedure, and the statements that call it."""
    name = f"{storage}_{rank}"
    fixed, deferred = (f"({', '.join(parts)})" if rank else "" for parts in (map(str, EXTENTS[:rank]), ":" * rank))
    declaration, actual = {
        "explicit": (f"{kind.spelling} :: x{fixed}", f"held%a{rank}"),
        "assumed": (f"{kind.spelling} :: x{deferred}", f"held%a{rank}"),
        "allocatable": (f"{kind.spelling}, allocatable :: x{deferred}", f"held%a{rank}"),
        "pointer": (f"{kind.spelling}, pointer, intent(in) :: x{deferred}", f"held%a{rank}"),
        "component": ("type(holder) :: x", "held"),
        "associate": ("type(holder) :: y", "held"),
    }[storage]
    body = statements(kind, f"x%a{rank}" if storage == "component" else "x", rank, storage, words)
    if storage == "associate":
        body = [f"associate (x => y%a{rank})", *body, "end associate"]
    head = [f"subroutine {name}({declaration.split(':: ')[1][0]})", declaration, f"{kind.spelling} :: saved{fixed}"]
    lines = [*head, "integer :: i, seen(3)", "seen = 0", *body, "end subroutine"]
    return lines, [f"held%a{rank} = {kind.make.format(2)}", f"call {name}({actual})"]


def program(kind: Kind, model: str, ranks: list[int]) -> str:
    words = {key: spellings[model == "omp"] for key, spellings in DIRECTIVES.items()}
    step = f"x = {kind.make.format(kind.number.format('x') + ' + 1')}"
    lines = ["module cases", "implicit none", "type :: pair", "integer :: key", "real(8) :: weight", "end type"]
    lines += ["type :: holder"]
    lines += [
        f"{kind.spelling}, allocatable :: a{rank}" + (f"({','.join(':' * rank)})" if rank else "") for rank in ranks
    ]
    lines += ["end type", "contains", "elemental subroutine bump(x)", f"{kind.spelling}, intent(inout) :: x", step]
    lines += ["end subroutine"]
    for rank in filter(None, ranks):
        lines += [f"subroutine bump_{rank}(x)", f"!{words['routine']}", f"{kind.spelling} :: x({','.join(':' * rank)})"]
        lines += [f"call bump(x(2{', :' * (rank - 1)}))", "end subroutine"]
    calls = [
        f"allocate (held%a{rank}" + (f"({', '.join(map(str, EXTENTS[:rank]))}))" if rank else ")") for rank in ranks
    ]
    for rank, storage in itertools.product(ranks, STORAGES):
        if rank or storage != "assumed":
            text, call = procedure(kind, rank, storage, words)
            lines += text
            calls += call
    lines += ["end module", "program main", "use cases", "type(holder), target :: held", *calls, "end program"]
    spelt = (f"!${model} {line[1:]}" if line.startswith("!") else line.replace("; ", "\n") for line in lines)
    return "\n".join(spelt) + "\n"


def output_of(command: list[str], folder: Path) -> str:
    return subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True, timeout=600).stdout


def complaint(source: str, compiler: list[str], runs: bool) -> str:
    """Empty if the program builds and, where it can run, agrees with gfortran."""
    with tempfile.TemporaryDirectory() as name:
        folder, build = Path(name), ["-ffree-line-length-none", "cases.f90", "-o", "cases"]
        (folder / "cases.f90").write_text(source)
        try:
            output_of(["gfortran", *build], folder)
            wanted = output_of(["./cases"], folder).splitlines()
            output_of([*compiler, *build], folder)
            found = output_of(["./cases"], folder).splitlines() if runs else wanted
        except subprocess.CalledProcessError as failure:
            return str(failure.stderr)[:2000] or f"status {failure.returncode}"
    pairs = itertools.zip_longest(wanted, found)
    return "\n".join(f"wanted {own}\n found {other}" for own, other in pairs if own != other)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("offramp", type=Path)
    parser.add_argument("--backend", default="sim")
    parser.add_argument("--types", nargs="+", choices=TYPES, default=list(TYPES))
    parser.add_argument("--models", nargs="+", choices=["acc", "omp"], default=["acc", "omp"])
    parser.add_argument("--ranks", nargs="+", type=int, choices=range(4), default=list(range(4)))
    options, failures = parser.parse_args(), 0
    for name, model in itertools.product(options.types, options.models):
        flags = [f"--backend={options.backend}", "-fopenacc" if model == "acc" else "-fopenmp"]
        source = program(TYPES[name], model, options.ranks)
        problem = complaint(source, [str(options.offramp.resolve()), "fc", *flags], options.backend.endswith("sim"))
        print(f"{name}, {model}: {problem or 'agrees'}", flush=True)
        failures += bool(problem)
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main())
