"""Writes a procedure as C or as C++."""

from __future__ import annotations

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
    Statement,
    Update,
    Variable,
)

PRELUDE = f"""#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
typedef long long value;
struct holder {{ int before; value *cells; }};
static value mix(value a, value b) {{ return (3 * a + b) % {MODULUS}; }}
static void bump(value *target, value by) {{ *target = (*target + by) % {MODULUS}; }}
static void fill(value *cells, int length, int seed) {{ for (int k = 0; k < length; k++) cells[k] = (k * k + seed) % 97; }}
static void show(const char *name, const value *cells, int length) {{
  value sum = 0;
  for (int k = 0; k < length; k++) sum = (sum * 31 + cells[k]) % 1000003;
  printf("%s %lld\\n", name, sum);
}}
#ifdef __cplusplus
template <class T, class U> void add_to(T &target, const U &by) {{ bump(&target, by); }}
#endif
"""


class Writer:
    def __init__(self, model: str, is_cxx: bool) -> None:
        self.model = model
        self.is_cxx = is_cxx
        self.case_name = ""
        self.lines: list[str] = []

    def name(self, variable: Variable) -> str:
        if variable.storage == "global":
            return f"{self.case_name}_{variable.name}"
        return f"{variable.name}.cells" if variable.storage == "member" else variable.name

    def expression(self, expression: Expression) -> str:
        if isinstance(expression, int):
            return str(expression)
        if isinstance(expression, Variable):
            return self.name(expression)
        if isinstance(expression, Element):
            return f"{self.name(expression.array)}[{self.expression(expression.index)}]"
        left, right = self.expression(expression.left), self.expression(expression.right)
        function = {"min": "MIN", "max": "MAX", "mix": "mix"}.get(expression.operator)
        return f"{function}({left}, {right})" if function else f"({left} {expression.operator} {right})"

    def directive(self, directive: Directive) -> None:
        words = [directive.name]
        for name, prefix, variables in directive.clauses:
            items = []
            for variable in variables:
                items += [variable.name] if variable.storage == "member" else []
                items.append(self.name(variable) + (f"[0:{variable.length}]" if variable.storage != "fixed" else ""))
            if "(" in name:
                words.append(name)
            elif items:
                words.append(f"{name}({prefix + ': ' if prefix else ''}{', '.join(items)})")
        self.lines.append(f"#pragma {self.model} {' '.join(words)}")

    def declare(self, variable: Variable) -> None:
        ty = "int" if variable.name.startswith("i") else "value"
        self.lines.append(f"{ty} {variable.name}{f'[{variable.length}]' if variable.length else ''};")

    def block(self, head: str, body: list[Statement]) -> None:
        self.lines.append(f"{head} {{".strip())
        for statement in body:
            self.statement(statement)
        self.lines.append("}")

    def loop(self, loop: Loop) -> None:
        if loop.directive:
            self.directive(loop.directive)
        name, is_inclusive = loop.counter.name, loop.trips % 2 == 1
        bound = loop.first + loop.step * (loop.trips - is_inclusive)
        limit = f"{loop.bound_base.name} + {bound - SIZE_VALUE}" if loop.bound_base else str(bound)
        test = ("<" if loop.step > 0 else ">") + ("=" if is_inclusive else "")
        step = {1: f"{name}++", -1: f"--{name}"}.get(
            loop.step, f"{name} {'+' if loop.step > 0 else '-'}= {abs(loop.step)}"
        )
        self.block(
            f"for ({'int ' if loop.declares_counter else ''}{name} = {loop.first}; {name} {test} {limit}; {step})",
            loop.body,
        )

    def update(self, update: Update) -> None:
        target, value = self.expression(update.target), self.expression(update.value)
        if update.is_atomic:
            self.directive(Directive("atomic update"))
        if update.operator in ("min", "max"):
            self.lines.append(f"{target} = {update.operator.upper()}({target}, {value});")
        else:
            self.lines.append(f"{target} {update.operator}= {value};")

    def statement(self, statement: Statement) -> None:
        if isinstance(statement, Assign):
            self.lines.append(f"{self.expression(statement.target)} = {self.expression(statement.value)};")
        elif isinstance(statement, Update):
            self.update(statement)
        elif isinstance(statement, Call):
            call = "add_to(" if self.is_cxx else "bump(&"
            self.lines.append(f"{call}{self.expression(statement.target)}, {self.expression(statement.value)});")
        elif isinstance(statement, Branch):
            self.block(f"if {self.expression(statement.test)}", statement.then)
            if statement.otherwise:
                self.block("else", statement.otherwise)
        elif isinstance(statement, Leave):
            self.lines.append(
                f"if {self.expression(statement.test)} {'break' if statement.whole_loop else 'continue'};"
            )
        elif isinstance(statement, Loop):
            self.loop(statement)
        elif isinstance(statement, Block):
            self.lines.append("{")
            for variable in statement.variables:
                self.declare(variable)
            for inner in statement.body:
                self.statement(inner)
            self.lines.append("}")
        else:
            self.directive(statement.directive)
            self.block("", statement.body)

    def case(self, case: Procedure, is_template: bool) -> None:
        self.case_name = case.name
        self.lines += [f"static value {self.name(v)}[{v.length}];" for v in case.results if v.storage == "global"]
        self.lines.append(f"{'template <class value> ' if is_template else ''}static void {case.name}(int n) {{")
        for seed, variable in enumerate(case.results):
            heap = f"(value *)malloc({variable.length} * sizeof(value))"
            declaration = {
                "fixed": f"value {variable.name}[{variable.length}];" if variable.length else f"value {variable.name};",
                "heap": f"value *{variable.name} = {heap};",
                "automatic": f"value {variable.name}[n + {variable.length - SIZE_VALUE}];",
                "member": f"struct holder {variable.name} = {{1, {heap}}};",
            }
            self.lines.append(f"{declaration.get(variable.storage, '')} fill({self.cells(variable)}, {seed});")
        for variable in case.others:
            self.declare(variable)
        for statement in case.body:
            self.statement(statement)
        self.lines += [f'show("{case.name} {variable.name}", {self.cells(variable)});' for variable in case.results]
        self.lines.append("}")

    def cells(self, variable: Variable) -> str:
        return f"{self.name(variable)}, {variable.length}" if variable.length else f"&{variable.name}, 1"


def write(case: Procedure, model: str, is_cxx: bool, is_template: bool) -> list[str]:
    writer = Writer(model, is_cxx)
    writer.case(case, is_template)
    return writer.lines
