"""Loops that promise to be parallel. They may read the whole scene, and write only to variables of their own."""

from __future__ import annotations

from dataclasses import dataclass, replace

from .loops import bound_of, statements
from .scene import LENGTH, Counter, Scope, View
from .updates import atomic, atomic_operators, operators_for, rounded, update
from .values import FLOAT, INT, LONG, NUMBERS, Value, storable


@dataclass
class Part:
    """Some of a loop's body, and the clause that it needs."""

    lines: list[str]
    clause: str = ""


def own_elements(scope: Scope, i: str) -> Part:
    """Any statements on the trip's own element, by its name and through a pointer."""
    scene = scope.scene
    array, views = scene.array(scene.pick(NUMBERS), scene.chance(0.5)), []
    if scene.chance(0.5):
        views.append(same_as(scope, array).pinned(i))
    views += [array.pinned(i), scene.array(scene.pick(NUMBERS)).pinned(i)]
    return Part(statements(scope.owning(*views)))


def same_as(scope: Scope, array: View) -> View:
    scene, name = scope.scene, scope.scene.fresh("p")
    scene.declarations.append(f"{array.type.name} *{name} = {scene.expose(array).address()};")
    return replace(array, pattern=f"{name}[@]", tag="pointer")


def reduction(scope: Scope, i: str) -> Part:
    scene = scope.scene
    form, trips = scene.pick(["fixed", "heap"]), scope.counters[0].highest + 1
    if scene.chance(0.3):
        # An element that starts as the identity and has one trip to itself gives one result, whatever it rounds.
        operator, kind = scene.pick("++*"), scene.pick([FLOAT, FLOAT, INT, LONG])
        operator = operator if kind == FLOAT else "+"
        array = scene.array(kind, True, trips, form, start=int(operator == "*"))
        place = array.at(i)
        lines = [
            rounded(scope, place, operator) if kind == FLOAT else update(scope, array, place, operator, False)
            for _ in range(2)
        ]
        # Subtracting the element from something is no sum.
        lines = [line for line in lines if not line.endswith(f"- {place};")]
    else:
        array = scene.array(scene.pick([*NUMBERS, LONG, LONG]), True, scene.pick([1, 3, 16, 17, 64, 300]), form)
        operator = scene.pick(operators_for(array))
        # The reduction of no trips may make a flag 0 or 1.
        operator = "max" if operator in ("&&", "||") else operator
        lines = [update(scope, array, scope.place(array), operator, True) for _ in range(scene.pick([1, 1, 2]))]
    scene.tags.add("array reduction")
    assert array.storage
    array.storage.is_reduced = True
    return Part(lines, f"reduction({operator}: {array.address()}[0:{array.length}])")


def atomics(scope: Scope, i: str) -> Part:
    scene, kind = scope.scene, scope.scene.random.random()
    if kind < 0.25:
        place = scene.array(FLOAT).at(i)
        return Part([f"#pragma {scene.file.model} atomic", rounded(scope, place, scene.pick("+-*/"))])
    # Trips that meet at an element keep to one operator. One that is alone there may do anything.
    is_shared = kind < 0.6
    array = scene.array(scene.pick(NUMBERS), True, scene.pick([1, 5]) if is_shared else LENGTH)
    operators = atomic_operators(array, is_shared)
    operators = [scene.pick(operators)] if is_shared else operators
    lines: list[str] = []
    for _ in range(scene.pick([1, 1, 2])):
        lines += atomic(
            scope, array, scope.place(array) if is_shared else array.at(i), scene.pick(operators), is_shared
        )
    if not is_shared and scene.chance(0.4):
        scene.tags.add("atomic capture")
        steps = [f"{scene.array(array.type, True).at(i)} = {array.at(i)};", lines[-1]]
        scene.random.shuffle(steps)
        lines[-2:] = [f"#pragma {scene.file.model} atomic capture", f"{{ {' '.join(steps)} }}"]
    return Part(lines)


def staged(scope: Scope, array: View, same: View, middle: str, reach: int) -> Scope:
    """A scope that reads a cached array within `reach` of a subscript, by value and by address."""
    scene, element, function = scope.scene, array.at(middle), scope.scene.fresh_global("near")
    name = array.type.name
    scene.definitions.append(f"static {name} {function}(const {name} *cell, int by) {{ return cell[by]; }}")

    def source(_: Scope) -> Value:
        by = scene.random.randint(-reach, reach)
        tag, value = scene.pick(
            [
                ("cached element", Value(array.at(f"{middle} + {by}"), array.type, array.limit)),
                ("cached element", Value(element, array.type, array.limit)),
                ("neighbour of a cached element", Value(f"(&{element})[{by}]", array.type, array.limit)),
                ("cached element by address", Value(f"{function}(&{element}, {by})", array.type, array.limit)),
                ("address of a cached element", Value(f"(&{element} - {same.address()})", LONG, array.length)),
                ("address of a cached element", Value(f"(&{element} == &{same.at(middle)})", INT, 1)),
            ]
        )
        scene.tags.add(tag)
        return value

    return replace(scope, sources=[source], readable=[array.pinned(middle), *scope.readable[:2]])


def store(scope: Scope, view: View, subscript: str) -> str:
    scope.scene.tags.add(view.tag)
    return f"{view.at(subscript)} = {storable(scope.operation(), view.type).text};"


def sliding_cache(scope: Scope, i: str) -> Part:
    """A window that moves by one element a trip. If it is one element wide, the trip may write it."""
    scene, reach = scope.scene, scope.scene.pick([0, 1, 1, 2])
    array = scene.array(scene.pick(NUMBERS), form=scene.pick(["fixed", "heap", "global"]))
    same, middle = same_as(scope, array), f"{i} + {reach}"
    inside = staged(scope, array, same, middle, reach)
    lines = [f"#pragma acc cache({array.at(f'{i}:{2 * reach + 1}')})"]
    if not reach:
        lines.append(store(inside, scene.pick([same, same, array]), i))
    return Part([*lines, store(inside, scene.array(scene.pick(NUMBERS)), i)])


def gang_cache(scope: Scope) -> list[str]:
    """The body of a gang loop whose vector loops take turns to write and to read the gang's window."""
    scene, g, width = scope.scene, scope.counters[0].name, scope.scene.pick([4, 8, 33])
    array = scene.array(scene.pick(NUMBERS), form=scene.pick(["fixed", "heap", "global"]))
    same = same_as(scope, array)
    lines = [f"#pragma acc cache({array.at(f'{width} * {g}:{width}')})"]
    for writes in [scene.chance(0.7), *([scene.chance(0.5)] if scene.chance(0.3) else []), False]:
        j = scene.fresh("i")
        inside, own = scope.inside(Counter(j, INT, width - 1), width), f"{width} * {g} + {j}"
        if writes:
            step = store(inside, scene.pick([same, same, array]), own)
        else:
            other = scene.pick([own, f"{width} * {g} + {width - 1} - {j}"])
            step = store(staged(inside, array, same, other, 0), scene.array(scene.pick(NUMBERS)), own)
        lines += ["#pragma acc loop vector", f"for (int {j} = 0; {j} < {width}; {j}++) {step}"]
    return lines


def forall(scope: Scope) -> list[str]:
    """A call of a template whose region runs a lambda. What the lambda reaches must be on the device."""
    scene, i, name = scope.scene, scope.scene.fresh("i"), scope.scene.fresh_global("forall")
    scene.tags.add("lambda through a template")
    scene.definitions += [
        f"template <class Body> static void {name}(int trips, {scene.pick(['Body ', 'const Body &'])}body) {{",
        scene.pragma("target teams distribute parallel for", "parallel loop"),
        "for (int k = 0; k < trips; k++) body(k);",
        "}",
    ]
    trips, read, written = scene.pick([1, 33, 270]), scene.any_array(), scene.array(scene.pick(NUMBERS), True)
    readable = [same_as(scope, scene.expose(read, is_held=True)), scene.any_scalar()]
    own = same_as(scope, scene.expose(written, is_held=True)).pinned(i)
    body = statements(Scope(scene, readable).inside(Counter(i, INT, trips - 1), trips).owning(own))
    return [f"{name}({bound_of(scope, trips)}, [=]({scene.pick(['int', 'auto'])} {i}) {{", *body, "});"]


def loop(scope: Scope) -> tuple[str, list[str]]:
    """The directive, without its data clauses, and the loop."""
    scene, i = scope.scene, scope.scene.fresh("i")
    is_gang = "cache" in scene.kinds and scene.chance(0.4)
    trips = scene.pick([1, 3, 8] if is_gang else [1, 7, 33, 70, 130, 270])
    inside = scope.inside(Counter(i, INT, trips - 1), trips)
    head = f"for (int {i} = 0; {i} < {bound_of(scope, trips)}; {i}++) {{"
    if is_gang:
        return "parallel loop gang", [head, *gang_cache(inside), "}"]
    makers = {"cache": sliding_cache, "array-reductions": reduction, "atomics": atomics}
    parts = [make(inside, i) for kind, make in makers.items() if kind in scene.kinds]
    if not parts or scene.chance(0.2):
        parts.append(own_elements(inside, i))
    omp = scene.pick(["target teams distribute parallel for"] * 3 + ["target parallel for"])
    acc = scene.pick(["parallel loop", "parallel loop", "parallel loop gang vector", "kernels loop independent"])
    directive = " ".join([scene.in_model(omp, acc), *(part.clause for part in parts if part.clause)])
    return directive, [head, *(line for part in parts for line in part.lines), "}"]
