"""Other ways to the same memory."""

from __future__ import annotations

from dataclasses import replace

from .scene import LENGTH, Scene, Scope, View
from .values import BOOL, PUNNABLE, UCHAR, Type, combine, limit_of, storable

OFFSETS = [0, 1, 1, 1, 2, 8, 140]


def offer(scene: Scene, alias: View, original: View) -> None:
    """Adds a view, and a statement that goes from one of the two to the other."""
    scene.views += [alias, alias]

    def step(scope: Scope) -> list[str]:
        target, source = scene.random.sample([alias, original], 2)
        value = combine(scene.pick("+-^"), scope.load(source), replace(scope, readable=[]).operand())
        return [f"{scope.place(target)} = {storable(value, target.type).text};"]

    scene.steps.append(step)


def declare(scene: Scene, line: str, original: View) -> bool:
    """Declares a pointer on the host or as the region opens. Returns whether the host has it."""
    if scene.chance(0.3):
        scene.openings.append(line)
        return False
    scene.declarations.append(line)
    scene.expose(original)
    return True


def pointer_to(scene: Scene, original: View, kind: Type, offset: int, tag: str) -> View:
    name, address = scene.fresh("p"), original.address(offset)
    if kind != original.type or scene.chance(0.3):
        address = f"({kind.name} *){scene.pick(['', '(void *)'])}({address})"
    works_on_host = declare(scene, f"{scene.spell(kind)} *{name} = {address};", original)
    length = (original.length - offset) * original.type.bits // kind.bits
    if works_on_host and scene.chance(0.5):
        scene.clauses[name] = scene.in_model(f"map(tofrom: {name}[0:0])", f"present({name}[0:{length or 1}])")
    limit = original.limit if kind == original.type else limit_of(kind)
    pattern = f"{name}[@]" if length else scene.pick([f"{name}[0]", f"(*{name})"])
    return View(pattern, kind, length, limit, original.storage, tag, works_on_host)


def add_pointer(scene: Scene) -> None:
    array = scene.any_array()
    offer(scene, pointer_to(scene, array, array.type, scene.pick(OFFSETS), "pointer"), array)


def add_based_pointer(scene: Scene) -> None:
    array = scene.publish(scene.array(scene.any_array().type, form="restrict"))
    offer(scene, pointer_to(scene, array, array.type, scene.pick(OFFSETS), "pointer based on a restrict one"), array)


def add_pointer_to_scalar(scene: Scene) -> None:
    scalar = scene.any_scalar()
    scene.views.append(scalar)
    offer(scene, pointer_to(scene, scalar, scalar.type, 0, "pointer to a scalar"), scalar)


def add_reference(scene: Scene) -> None:
    original, name = scene.pick([scene.any_scalar(), scene.any_array()]), scene.fresh("r")
    works_on_host = declare(scene, f"auto &{name} = {original.at(scene.pick([0, 1, 20]))};", original)
    if works_on_host:
        scene.clauses[name] = scene.in_model(f"map(tofrom: {name})", f"present({name})")
    offer(scene, replace(original, pattern=name, length=0, tag="reference", works_on_host=works_on_host), original)


def add_punned_pointer(scene: Scene) -> None:
    wide = scene.pick(PUNNABLE)
    narrower = [kind for kind in PUNNABLE if kind.bits <= wide.bits]
    kind = UCHAR if scene.file.has_strict_aliasing else scene.pick(narrower)
    array = scene.publish(scene.array(wide))
    offer(scene, pointer_to(scene, array, kind, scene.pick([0, 1]), "pointer of another type"), array)


def add_union(scene: Scene) -> None:
    """gcc defines a read of another member in C++ too, so long as it goes through the union."""
    wide = scene.pick(PUNNABLE)
    narrow = scene.pick([kind for kind in PUNNABLE if kind.bits <= wide.bits])
    name, union = scene.fresh("u"), scene.fresh_global("union")
    array = f"other[{LENGTH - 1}];"
    member, path = scene.pick(
        [
            (f"{narrow.name} {array}", "other"),
            (f"struct {{ {narrow.name} first, {array} }} shifted;", "shifted.other"),
            (f"struct {{ {narrow.name} first, {array} }};", "other"),
        ]
    )
    scene.definitions.append(f"union {union} {{ {wide.name} cells[{LENGTH}]; {member} }};")
    scene.declarations.append(f"union {union} {name};")
    cells = scene.track(View(f"{name}.cells[@]", wide, LENGTH, limit_of(wide), scene.keep(name, "aggregate"), "union"))
    scene.views.append(cells)
    other = View(f"{name}.{path}[@]", narrow, LENGTH - 1, limit_of(narrow), cells.storage, "union")
    # `fill` and `show` reach the union through a pointer, so the host keeps to their member.
    offer(scene, replace(other, works_on_host=False), cells)


def add_member_pointer(scene: Scene) -> None:
    array, offset = scene.expose(scene.any_array(), is_held=True), scene.pick(OFFSETS)
    name, holder, length = scene.fresh("h"), scene.fresh_global("holder"), array.length - offset
    scene.definitions.append(f"struct {holder} {{ int before; {array.type.name} *cells; }};")
    scene.declarations.append(f"struct {holder} {name} = {{1, {array.address(offset)}}};")
    section = f"{name}.cells[0:{length}]"
    scene.clauses[name] = scene.in_model(f"map(to: {name}) map(tofrom: {section})", f"copyin({name}) copy({section})")
    offer(scene, replace(array, pattern=f"{name}.cells[@]", length=length, tag="member pointer"), array)


def add_rows(scene: Scene) -> None:
    """Row pointers, which the device sets so that they lead to its own memory. Rows may be apart or not."""
    array, name, i = scene.expose(scene.any_array(), is_held=True), scene.fresh("rows"), scene.fresh("i")
    count, first = 140, scene.pick([f"{i} % 4", f"{i} / 2", f"2 * {i}", i, "0"])
    scene.declarations.append(f"{array.type.name} *{name}[{count}];")
    scene.scratch.append(name)
    setting = f"for (int {i} = 0; {i} < {count}; {i}++) {name}[{i}] = &{array.at(first)};"
    if scene.chance(0.3):
        scene.openings.append(setting)
    else:
        scene.preparations += [scene.pragma("target teams distribute parallel for", "parallel loop"), setting]
    pattern = scene.pick([f"{name}[@][0]", f"{name}[@][0]", f"{name}[@][1]", f"(*{name}[@])"])
    rows = replace(array, pattern=pattern, length=count, tag="row pointers", works_on_host=False)
    offer(scene, rows, scene.pick([rows, rows, array]))


def add_moving_pointers(scene: Scene) -> None:
    """Two pointers that the region changes between its loops."""
    first = scene.any_array()
    second = scene.publish(scene.array(first.type, first.is_total))
    names, length = [scene.fresh("p"), scene.fresh("p")], LENGTH - 8
    for name, array in zip(names, [first, second]):
        scene.declarations.append(f"{first.type.name} *{name} = {scene.expose(array).address()};")
    scene.is_repeatable = False
    views = [View(f"{name}[@]", first.type, length, first.limit, None, "pointer that moves", False) for name in names]
    offer(scene, views[0], views[1])

    def interlude(_: Scope) -> list[str]:
        p, q = scene.random.sample(names, 2)
        spare, address = scene.fresh("t"), scene.pick([first, second]).address(scene.pick([0, 1, 8]))
        swap = f"{first.type.name} *{spare} = {p}; {p} = {q}; {q} = {spare};"
        return [scene.pick([swap, swap, f"{p} = {q};", f"{p} = {address};", f"if (n > 3) {p} = {address};"])]

    scene.interludes.append(interlude)


def add_late_pointer(scene: Scene) -> None:
    """A pointer that the region declares between two loops."""

    def interlude(_: Scope) -> list[str]:
        array, name, offset = scene.any_array(), scene.fresh("p"), scene.pick(OFFSETS)
        late = replace(array, pattern=f"{name}[@]", length=array.length - offset, tag="pointer declared late")
        offer(scene, replace(late, works_on_host=False), array)
        return [f"{array.type.name} *{name} = {array.address(offset)};"]

    scene.interludes.append(interlude)


def add_spelling(scene: Scene) -> None:
    """An array's elements, spelt so that no subscript of its name stands on the left of an assignment."""
    array, function = scene.any_array(), scene.fresh_global("at")
    base, element = array.address(), array.type.name
    forms = [f"(*({base} + (@)))", f"(@)[{base}]", f"(&{array.at(0)})[@]", f"(n > 3 ? {base} : {base} + 1)[@]"]
    forms += [f"(({element} *)(const void *){base})[@]", f"(*{function}({base}, @))"]
    pattern = scene.pick(forms)
    if function in pattern:
        qualifier = scene.pick(["", "const "])
        scene.definitions.append(
            f"static {element} *{function}({qualifier}{element} *cells, long k) {{ return ({element} *)cells + k; }}"
        )
    offer(scene, replace(array, pattern=pattern, tag="roundabout element"), array)


def add_bit_fields(scene: Scene) -> None:
    """Neighbours in one word, which two threads cannot write apart."""
    name, bits = scene.fresh("b"), scene.fresh_global("bits")
    fields = {"low": Type("unsigned", 3, False), "high": Type("int", 5), "flag": BOOL}
    members = " ".join(f"{kind.name} {field} : {kind.bits};" for field, kind in fields.items())
    scene.definitions.append(f"struct {bits} {{ {members} }};")
    scene.declarations.append(f"struct {bits} {name} = {{1, 2, 1}};")
    storage = scene.keep(name, "aggregate")
    for field, kind in fields.items():
        scene.report(name, f"{name}.{field}")
        scene.views.append(View(f"{name}.{field}", kind, 0, limit_of(kind), storage, "bit-field"))


def add_alias(scene: Scene) -> None:
    ways = [add_pointer, add_based_pointer, add_pointer_to_scalar, add_punned_pointer, add_union, add_member_pointer]
    ways += [add_rows, add_spelling, add_bit_fields, *([add_reference] if scene.file.is_cxx else [])]
    scene.pick(ways)(scene)


def add_changing_pointer(scene: Scene) -> None:
    if scene.chance(0.35):
        scene.pick([add_moving_pointers, add_late_pointer])(scene)
