"""Statements that update a variable from its own value: reductions, and much that only looks like one."""

from __future__ import annotations

from .scene import Scene, Scope, View
from .values import BOOL, DOUBLE, FLOAT, INT, TYPES, UINT, Value, cast, common, storable, whole, within


def operators_for(view: View) -> list[str]:
    """Those that keep the variable within its limit."""
    found = ["max", "max", "min", "min", "&&", "||"]
    if view.is_total:
        found += ["+"] * 5 + ([] if view.type.is_real else ["^", "|", "&"])
    return found + (["*"] if view.type.wraps else [])


def operand_for(scope: Scope, view: View, operator: str, commutes: bool) -> Value:
    """With `commutes`, updates by this operator give one result in any order."""
    scene = scope.scene
    value = scope.expression() if scene.chance(0.6) or not scope.readable else scope.load(scene.pick(scope.readable))
    if operator in ("&&", "||"):
        return value if scene.chance(0.5) else scope.test()
    if operator in ("max", "min"):
        return cast(value, view.type) if commutes else storable(value, view.type)
    if view.type.wraps or operator != "+" or (commutes and not view.type.is_real):
        value = whole(value)
    if not view.type.wraps:
        return within(value, scene.allowance(view, scope.weight) // (1 if operator == "+" else 4))
    kind = common(view.type, value.type)
    if not kind.wraps:
        value = within(value, kind.largest // (4 * view.limit if operator == "*" else 4))
    # An even factor soon leaves nothing to compare.
    return Value(f"({value.text} | 1)", kind, value.bound + 1) if operator == "*" else value


def spell(scene: Scene, place: str, operator: str, operand: str) -> str:
    if operator in ("max", "min"):
        test = (">" if operator == "max" else "<") + scene.pick(["", "", "="])
        return scene.pick(
            [
                f"if ({operand} {test} {place}) {place} = {operand};",
                f"{place} = {operand} {test} {place} ? {operand} : {place};",
                f"{place} = {place} {test} {operand} ? {place} : {operand};",
            ]
        )
    forms = [f"{place} = {place} {operator} {operand};", f"{place} = {operand} {operator} {place};"]
    return scene.pick(forms + ([] if operator in ("&&", "||") else [f"{place} {operator}= {operand};"] * 2))


def update(scope: Scope, view: View, place: str, operator: str, commutes: bool) -> str:
    scene, operand = scope.scene, operand_for(scope, view, operator, commutes)
    scene.tags.add(f"{operator} of {operand.type.name} into {view.type.name}")
    if operator == "+" and scene.chance(0.4):
        second = operand_for(scope, view, operator, commutes)
        # A negative sum that has passed through an unsigned type is too large to come back from a real one.
        second = second if operand.type.is_real or view.type.is_real else whole(second)
        return f"{place} = {place} + {operand.text} {scene.pick('++-')} {second.text};"
    if operator == "+" and not commutes and scene.chance(0.25):
        operator = "-"
    return spell(scene, place, operator, operand.text)


def atomic(scope: Scope, view: View, place: str, operator: str, commutes: bool) -> list[str]:
    """The scope must not reach the place: an atomic's operand may not read what it updates."""
    scene = scope.scene
    if operator == "/":
        divisors = ["3", "(-3)", "4294967299L"] + (["259u"] if view.type.wraps else ["1.5", "1.25f"])
        operand = scene.pick(divisors)
    else:
        operand = operand_for(scope, view, operator, commutes).text
        operator = "-" if operator == "+" and not commutes and scene.chance(0.3) else operator
    scene.tags.add(f"atomic {operator} into {view.type.name}")
    statement = f"{place} /= {operand};" if operator == "/" else spell(scene, place, operator, operand)
    return [f"#pragma {scene.file.model} atomic{scene.pick(['', ' update'])}", statement]


def atomic_operators(view: View, commutes: bool) -> list[str]:
    found = [operator for operator in operators_for(view) if operator in "+*^|&"]
    return found if commutes or view.type.is_real else [*found, "/"]


def rounded(scope: Scope, place: str, operator: str) -> str:
    """Updates a float by a double that is no float. Nothing else may compute with the place."""
    scope.scene.tags.add(f"{operator} of a rounded double into float")
    return spell(scope.scene, place, operator, f"(({within(scope.expression(), 50).text} + 0.125) / 3.0)")


def add_not_a_number(scene: Scene) -> None:
    """A running extreme of values among which some are NaN, so that its spelling decides the result."""
    kind = scene.pick([FLOAT, DOUBLE])
    cells, extreme = scene.array(kind), scene.scalar(kind)
    holes = [cells.at(scene.pick([0, 1, 5, 31, 68])), scene.pick([extreme.pattern, cells.at(2), cells.at(20)])]
    scene.declarations.append(f"{' = '.join(holes)} = NAN;")

    def step(scope: Scope) -> list[str]:
        scene.tags.add("NaN")
        return [spell(scene, extreme.pattern, scene.pick(["max", "min"]), scope.place(cells))]

    scene.steps.append(step)


def add_short_circuit(scene: Scene) -> None:
    """A flag whose right side must not run once the flag is settled."""
    operator = scene.pick(["&&", "||"])
    flag = scene.scalar(scene.pick([INT, BOOL, UINT]), start=scene.pick([1, 5]) if operator == "&&" else 0).pattern

    def step(scope: Scope) -> list[str]:
        scene.tags.add("short circuit")
        negation = "" if operator == "&&" else "!"
        if scene.effects and scene.chance(0.6):
            return [f"{flag} = {flag} {operator} {negation}((long){scene.pick(scene.effects)(scope).text} & 7);"]
        target = scene.pick(scope.writable)
        store = f"{scope.place(target)} = {storable(scope.operation(), target.type).text}"
        return [f"{flag} = {flag} {operator} ({store}, {negation}{scope.test().text});"]

    scene.steps.append(step)


def add_guard(scene: Scene) -> None:
    """A flag that falls one trip before its right side would divide by zero."""

    def interlude(_: Scope) -> list[str]:
        scene.tags.add("guarded right side")
        flag, counter = scene.scalar(scene.pick([INT, BOOL]), start=1).pattern, scene.fresh("i")
        last = scene.random.randrange(1, 40)
        head = f"for (int {counter} = 0; {counter} < n + 50; {counter}++)"
        return [f"{head} {flag} = {flag} && ({last} - {counter}) * 9 / ({last + 1} - {counter});"]

    scene.interludes.append(interlude)


def add_own_operator(scene: Scene) -> None:
    """A class of affine maps, whose operator is associative and does not commute."""
    name, operator, total = scene.fresh_global("map"), scene.pick("*+|"), scene.fresh("s")
    scene.definitions += [
        f"struct {name} {{",
        "unsigned scale, shift;",
        f"{name}(unsigned scale = 1, unsigned shift = 0) : scale(scale), shift(shift) {{}}",
        "};",
        f"static {name} operator{operator}({name} f, {name} g) {{",
        f"return {name}(f.scale * g.scale, f.scale * g.shift + f.shift);",
        "}",
        f"static {name} &operator{operator}=({name} &f, {name} g) {{ return f = f {operator} g; }}",
    ]
    scene.declarations.append(f"{scene.pick([name, 'auto'])} {total} = {name}(3, 1);")
    scene.keep(total, "aggregate")
    scene.report(total, f"{total}.shift")

    def step(scope: Scope) -> list[str]:
        scene.tags.add("operator of a class")
        return [spell(scene, total, operator, f"{name}(3, {cast(scope.expression(), UINT).text})")]

    scene.steps.append(step)


def add_reductions(scene: Scene) -> None:
    """Variables that only updates use, so that their loops may well look like reductions."""
    ways = [add_total] * 8 + [add_not_a_number, add_short_circuit] + [add_own_operator] * scene.file.is_cxx
    scene.pick(ways)(scene)
    if scene.chance(0.04):
        add_guard(scene)


def add_total(scene: Scene) -> None:
    kind = scene.pick([scene.any_array().type, INT, scene.pick(TYPES), scene.pick(TYPES)])
    total = scene.scalar(kind, True) if scene.chance(0.8) else scene.array(kind, True, 4).pinned("2")
    is_atomic = kind != BOOL and scene.chance(0.15)
    operators = atomic_operators(total, False) if is_atomic else operators_for(total)
    usual = scene.pick(operators)

    def step(scope: Scope) -> list[str]:
        operator = usual if scene.chance(0.5 if is_atomic else 0.85) else scene.pick(operators)
        if is_atomic:
            return atomic(scope, total, total.pattern, operator, False)
        return [update(scope, total, total.pattern, operator, False)]

    scene.steps.append(step)
