"""Loops that promise nothing. Whatever they do, their result is the sequential one."""

from __future__ import annotations

from dataclasses import dataclass, field

from .scene import Counter, Scope, local
from .updates import operators_for, update
from .values import INT, LONG, SHORT, TYPES, UCHAR, UINT, ULONG, USHORT, storable

TRIPS = [0, 0, 1, 2, 7, 33, 33, 33, 70, 70, 70, 70, 130, 130]


@dataclass
class Header:
    text: str
    counter: Counter
    # Statements that end each trip.
    closing: list[str] = field(default_factory=list)
    is_canonical: bool = False


def bound_of(scope: Scope, trips: int) -> str:
    return f"n + {trips - 7}" if scope.scene.chance(0.6) else str(trips)


def plain_header(scope: Scope, trips: int) -> Header:
    scene = scope.scene
    kind, i, end = scene.pick([INT] * 6 + [LONG, UINT, ULONG, SHORT, UCHAR]), scene.fresh("i"), bound_of(scope, trips)
    forms = [f"0; {i} < {end}; {i}++"] * 5 + [f"1; {i} <= {end}; ++{i}", f"{end}; {i} > 0; {i}--"]
    forms += [f"0; {i} < {end}; {i} += 3"]
    return Header(f"for ({kind.name} {i} = {scene.pick(forms)})", Counter(i, kind, trips), is_canonical=True)


def wrapping_header(scope: Scope, trips: int) -> Header:
    """Its trips are not what its start, bound and step say in whole numbers."""
    scene = scope.scene
    i, end = scene.fresh("i"), bound_of(scope, trips)
    unsigned, narrow = scene.pick([UINT, UINT, ULONG, UCHAR, USHORT]), scene.pick([UCHAR, USHORT])
    tag, kind, text, highest = scene.pick(
        [
            ("counter that wraps", unsigned, f"{end} - 1; {i} < {end}; {scene.pick([f'{i}--', f'{i} -= 2'])}", trips),
            ("counter that wraps", UCHAR, f"250; {i} != {end}; {i}++", 255),
            ("counter that wraps", UCHAR, f"{end} + 9; {i} >= 9; {i} += 3", 255),
            ("step that wraps", unsigned, f"{end}; {i} > 0; {i} += {unsigned.largest}u", trips),
            ("step that wraps", narrow, f"0; {i} < {end}; {i} += {narrow.largest + 2}", trips),
            ("step that wraps", UINT, f"0; {i} < {end}; {i} -= -1u", trips),
            ("start that wraps", UCHAR, f"n + 250; {i} < {end}; {i}++", trips),
            ("unsigned bound", INT, f"{end} - 1; {i} < (unsigned)({end}); {i}--", trips),
            ("unsigned bound", INT, f"n - 9; {i} < (unsigned)({end}); {i}++", trips),
            ("real bound", INT, f"0; {i} < {end} - 0.5; {i}++", trips),
        ]
    )
    scene.tags.add(tag)
    return Header(f"for ({kind.name} {i} = {text})", Counter(i, kind, highest))


def moving_header(scope: Scope, trips: int) -> Header:
    """Its body changes its bound or its counter, in the open or not."""
    scene = scope.scene
    i, way = scene.fresh("i"), scene.pick(["name", "pointer", "element", "global", "argument", "counter"])
    scene.tags.add(f"bound moved by {way}")
    if way == "counter":
        skip = scene.pick([f"{i}++;", f"*&{i} += 2;"])
        closing = [f"if ({i} % 5 == 1) {skip}"]
        return Header(f"for (int {i} = 0; {i} < {bound_of(scope, trips)}; {i}++)", Counter(i, INT, trips), closing)
    if way == "global":
        limit = scene.declared_scalar(INT, trips)
    else:
        limit = (
            scene.array(INT, length=2, start=trips).pinned("1") if way == "element" else scene.scalar(INT, start=trips)
        )
    spellings, function = [limit.pattern], scene.fresh_global("end")
    if way == "pointer":
        pointer = scene.fresh("p")
        scene.declarations.append(f"int *{pointer} = &{scene.expose(limit).pattern};")
        spellings.append(f"*{pointer}")
    elif way == "global":
        scene.definitions.append(f"static int *{function}(void) {{ return &{limit.pattern}; }}")
        scene.definitions.append(f"static int {function}_value(void) {{ return {limit.pattern}; }}")
        spellings = scene.pick([[limit.pattern, f"*{function}()"], [f"{function}_value()", limit.pattern]])
        scene.expose(limit)
    elif way == "argument":
        scene.definitions.append(f"static int *{function}(int *end) {{ return end; }}")
        spellings.append(f"*{function}(&{limit.pattern})")
    if way != "global":
        scene.random.shuffle(spellings)
    return Header(f"for (int {i} = 0; {i} < {spellings[0]}; {i}++)", Counter(i, INT, trips), [f"{spellings[-1]} -= 1;"])


def loop(scope: Scope) -> list[str]:
    scene = scope.scene
    trips = scene.pick([0, 2, 3] if scope.counters else TRIPS)
    is_odd = scope.is_ordered and not scope.counters and "loops" in scene.kinds and scene.chance(0.6)
    header = (scene.pick([wrapping_header, moving_header]) if is_odd else plain_header)(scope, trips)
    lines = [
        f"{header.text} {{",
        *statements(scope.inside(header.counter, header.counter.highest)),
        *header.closing,
        "}",
    ]
    if scope.is_ordered and header.is_canonical and scene.file.model == "acc" and scene.chance(0.12):
        return [f"#pragma acc loop {scene.pick(['auto', 'auto', 'seq'])}", *lines]
    return lines


def assignment(scope: Scope) -> list[str]:
    scene = scope.scene
    # A scalar that every trip assigns leaves little to decide.
    target = max(scene.random.choices(scope.writable, k=2), key=lambda view: view.length > 0 or view.tag != "")
    if scope.is_ordered and scene.effects and scene.chance(0.6):
        # The call stands alone, since its effect would be unsequenced with the rest of an expression.
        return [f"{scope.place(target)} = {storable(scene.pick(scene.effects)(scope), target.type).text};"]
    if scene.chance(0.3):
        return [update(scope, target, scope.place(target), scene.pick(operators_for(target)), False)]
    # A bare copy between two views that overlap in part would be undefined.
    return [f"{scope.place(target)} = {storable(scope.operation(), target.type).text};"]


def statement(scope: Scope, depth: int) -> list[str]:
    scene, kind = scope.scene, scope.scene.random.random() if depth < 2 else 1
    if kind < 0.1:
        return [f"if ({scope.test().text}) {{", *statement(scope, depth + 1), "}"]
    if kind < 0.18:
        variable = local(scene.fresh("t"), scene.pick(TYPES))
        start = f"{variable.type.name} {variable.pattern} = {storable(scope.expression(), variable.type).text};"
        return [start, *statement(scope.owning(variable), depth + 1)]
    if kind < 0.23 and len(scope.counters) == 1 and scope.is_ordered:
        return loop(scope)
    if scope.is_ordered and scene.steps and scene.chance(0.75):
        return scene.pick(scene.steps)(scope)
    return assignment(scope)


def statements(scope: Scope) -> list[str]:
    scene = scope.scene
    # Any other statement might keep the loop in order, and so hide a wrong judgement of this one.
    if scope.is_ordered and scene.steps and scene.chance(0.5):
        return scene.pick(scene.steps)(scope)
    return [line for _ in range(scene.pick([1, 1, 2, 2, 3])) for line in statement(scope, 0)]
