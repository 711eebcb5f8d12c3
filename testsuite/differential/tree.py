"""A directive program apart from its language. Every value is a 64-bit integer that is never negative."""

from __future__ import annotations

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Variable:
    name: str
    # 0 for a scalar.
    length: int = 0
    # For the arrays of a case: "fixed", "heap", "automatic", "global" or "member".
    storage: str = "fixed"


@dataclass(frozen=True)
class Element:
    """Counted from 0, whatever the language."""

    array: Variable
    index: Expression


@dataclass(frozen=True)
class Operation:
    """One of + - * / % & | ^ < == min max, or `mix`, which is a function of the program."""

    operator: str
    left: Expression
    right: Expression


Expression = int | Variable | Element | Operation
Place = Variable | Element


@dataclass
class Directive:
    """Without its sentinel. OpenMP's `for` stands for Fortran's `do` too."""

    name: str
    # A name, what precedes its list, and the list. An array in a data clause gets its section.
    clauses: list[tuple[str, str, list[Variable]]] = field(default_factory=list)


@dataclass
class Assign:
    target: Place
    value: Expression


@dataclass
class Update:
    """`target = target operator value`"""

    target: Place
    operator: str
    value: Expression
    is_atomic: bool = False


@dataclass
class Call:
    """Passes `target` by reference to a procedure that adds to it."""

    target: Place
    value: Expression


@dataclass
class Branch:
    test: Operation
    then: list[Statement]
    otherwise: list[Statement]


@dataclass
class Leave:
    """Ends the innermost loop, or its trip, if `test` holds."""

    test: Operation
    whole_loop: bool


@dataclass
class Loop:
    counter: Variable
    first: int
    step: int
    trips: int
    # The bound is this variable's value plus a constant, if it is not a constant itself.
    bound_base: Variable | None
    body: list[Statement]
    directive: Directive | None = None
    declares_counter: bool = False


@dataclass
class Block:
    variables: list[Variable]
    body: list[Statement]


@dataclass
class Construct:
    directive: Directive
    body: list[Statement]


Statement = Assign | Update | Call | Branch | Leave | Loop | Block | Construct


@dataclass
class Procedure:
    """It fills its results, runs its body, and prints a checksum of each result."""

    name: str
    results: list[Variable]
    # Declared for the whole procedure, and undefined at first.
    others: list[Variable]
    body: list[Statement]


# The scalar that every case receives, and its value.
SIZE = Variable("n")
SIZE_VALUE = 7
MODULUS = 1009
