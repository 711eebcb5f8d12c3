"""Writes a procedure as free-form Fortran."""

from __future__ import annotations

import textwrap

from tree import (
    MODULUS,
    SIZE_VALUE,
    Assign,
    Block,
    Branch,
    Call,
    Procedure,
    Directive,
    Element,
    Expression,
    Leave,
    Loop,
    Operation,
    Statement,
    Update,
    Variable,
)

PRELUDE = f"""module support
implicit none
type holder
  integer :: before
  integer(8), allocatable :: cells(:)
end type
contains
pure integer(8) function mix(a, b)
  integer(8), intent(in) :: a, b
  mix = mod(3 * a + b, {MODULUS}_8)
end function
subroutine bump(cell, by)
  integer(8) :: cell, by
  cell = mod(cell + by, {MODULUS}_8)
end subroutine
subroutine fill(cells, seed)
  integer(8) :: cells(:)
  integer :: seed, k
  cells = [(mod(k * k + seed, 97), k = 0, size(cells) - 1)]
end subroutine
subroutine show(name, cells)
  character(*) :: name
  integer(8) :: cells(:), total
  integer :: k
  total = 0
  do k = 1, size(cells)
    total = mod(total * 31 + cells(k), 1000003_8)
  end do
  print '(a, 1x, i0)', name, total
end subroutine
subroutine finish(name)
  character(*) :: name
  print '(2a)', name, ' end'
  flush(6)
end subroutine
end module
"""
FUNCTIONS = {"%": "mod", "&": "iand", "|": "ior", "^": "ieor", "min": "min", "max": "max", "mix": "mix"}


def lower_bound(array: Variable) -> int:
    return [1, 0, -5][int(array.name[1:]) % 3]


def name_of(variable: Variable) -> str:
    return f"{variable.name}%cells" if variable.storage == "member" else variable.name


def bounds_of(array: Variable) -> str:
    last = lower_bound(array) + array.length - 1
    return f"({lower_bound(array)}:{f'n + {last - SIZE_VALUE}' if array.storage == 'automatic' else last})"


def spell(expression: Expression) -> str:
    if isinstance(expression, int):
        return f"{expression}_8" if expression >= 0 else f"({expression}_8)"
    if isinstance(expression, Variable):
        return expression.name
    if isinstance(expression, Element):
        shift = lower_bound(expression.array)
        return f"{name_of(expression.array)}({spell(expression.index)}{f' {shift:+}' if shift else ''})"
    left, right = spell(expression.left), spell(expression.right)
    function = FUNCTIONS.get(expression.operator)
    return f"{function}({left}, {right})" if function else f"({left} {expression.operator} {right})"


def continued(text: str, sentinel: str = "") -> list[str]:
    *parts, last = textwrap.wrap(text, 110, break_long_words=False, break_on_hyphens=False)
    return [*(f"{sentinel}{part} &" for part in parts), sentinel + last]


class Writer:
    def __init__(self, model: str) -> None:
        self.model = model
        self.lines: list[str] = []

    def line(self, text: str, sentinel: str = "") -> None:
        self.lines += continued(text, sentinel)

    def directive(self, directive: Directive) -> None:
        words = [directive.name.replace("for", "do")]
        for name, prefix, variables in directive.clauses:
            items = [variable.name for variable in variables if variable.storage == "member"] + [
                name_of(v) for v in variables
            ]
            if "(" in name:
                words.append(name)
            elif items:
                words.append(f"{name}({FUNCTIONS.get(prefix, prefix) + ': ' if prefix else ''}{', '.join(items)})")
        self.line(" ".join(words), f"!${self.model} ")

    def declare(self, variable: Variable) -> None:
        self.line(f"integer(8) :: {variable.name}{bounds_of(variable) if variable.length else ''}")

    def statements(self, body: list[Statement]) -> None:
        for statement in body:
            self.statement(statement)

    def loop(self, loop: Loop) -> None:
        if loop.directive:
            self.directive(loop.directive)
        last = loop.first + loop.step * (loop.trips - 1)
        limit = f"{loop.bound_base.name} {last - SIZE_VALUE:+}" if loop.bound_base else str(last)
        self.line(f"do {loop.counter.name} = {loop.first}, {limit}{f', {loop.step}' if loop.step != 1 else ''}")
        self.statements(loop.body)
        self.line("end do")

    def statement(self, statement: Statement) -> None:
        if isinstance(statement, Assign):
            self.line(f"{spell(statement.target)} = {spell(statement.value)}")
        elif isinstance(statement, Update):
            if statement.is_atomic:
                self.directive(Directive("atomic update"))
            value = spell(Operation(statement.operator, statement.target, statement.value))
            self.line(f"{spell(statement.target)} = {value[1:-1] if statement.operator == '+' else value}")
        elif isinstance(statement, Call):
            self.line(f"call bump({spell(statement.target)}, ({spell(statement.value)}))")
        elif isinstance(statement, Branch):
            self.line(f"if {spell(statement.test)} then")
            self.statements(statement.then)
            self.line("else")
            self.statements(statement.otherwise)
            self.line("end if")
        elif isinstance(statement, Leave):
            self.line(f"if {spell(statement.test)} {'exit' if statement.whole_loop else 'cycle'}")
        elif isinstance(statement, Loop):
            self.loop(statement)
        elif isinstance(statement, Block):
            self.line("block")
            for variable in statement.variables:
                self.declare(variable)
            self.statements(statement.body)
            self.line("end block")
        else:
            self.directive(statement.directive)
            self.statements(statement.body)
            self.directive(Directive(f"end {statement.directive.name}"))

    def case(self, case: Procedure) -> None:
        self.lines += [f"module of_{case.name}", "use support", "implicit none"]
        for variable in (variable for variable in case.results if variable.storage == "global"):
            self.declare(variable)
        self.lines += ["contains", f"subroutine {case.name}(n)", "integer(8) :: n"]
        for variable in case.results + case.others:
            if variable.storage == "heap":
                self.line(f"integer(8), allocatable :: {variable.name}(:)")
            elif variable.storage == "member":
                self.line(f"type(holder) :: {variable.name}")
            elif variable.storage != "global":
                self.declare(variable)
        for seed, variable in enumerate(case.results):
            if variable.storage in ("heap", "member"):
                self.line(f"allocate({name_of(variable)}{bounds_of(variable)})")
            self.line(f"call fill({name_of(variable)}, {seed})" if variable.length else f"{variable.name} = {seed}")
        self.statements(case.body)
        self.lines += [f"call show('{case.name} {variable.name}', [{name_of(variable)}])" for variable in case.results]
        self.lines += ["end subroutine", "end module"]


def write(case: Procedure, model: str) -> list[str]:
    writer = Writer(model)
    writer.case(case)
    return writer.lines
