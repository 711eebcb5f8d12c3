"""Expressions whose meaning rests on their place, their language or the headers, and that a translation could change."""

from __future__ import annotations

from .scene import Scene, Scope, View
from .values import DOUBLE, FLOAT, INT, LONG, NUMBERS, Value, cast, storable


def offer(scene: Scene, tag: str, texts: list[str]) -> None:
    """Each text is a small integer."""

    def source(_: Scope) -> Value:
        scene.tags.add(tag)
        return Value(f"((int)({scene.pick(texts)}))", INT, 5000)

    scene.sources.append(source)


def add_function_name(scene: Scene) -> None:
    offer(scene, "__func__", ["__func__[0]", "__func__[4]", "sizeof __func__", "__FUNCTION__[1]"])


def add_sizes(scene: Scene) -> None:
    scalar, array = scene.any_scalar().pattern, scene.any_array()
    texts = ["sizeof 'a'", "sizeof(n < 3)", "sizeof(!n)", f"sizeof {scalar}", f"sizeof(n ? {scalar} : {scalar})"]
    offer(scene, "sizeof", [*texts, f"sizeof {array.address()}", f"sizeof(0, {array.address()})"])


def add_enumeration(scene: Scene) -> None:
    name, cells = scene.fresh_global("enum"), scene.fresh("e")
    heads = [f"enum {name}", f"enum __attribute__((packed)) {name}"]
    head = scene.pick(heads + ([f"enum {name} : short"] if scene.file.is_cxx else []))
    values = f"{name}_a = {scene.pick([0, 1, -1])}, {name}_b, {name}_c = {scene.pick([7, 300])}"
    scene.pick([scene.definitions, scene.declarations]).append(f"{head} {{ {values} }};")
    scene.declarations.append(f"enum {name} {cells}[4] = {{{name}_c, {name}_b, {name}_c, {name}_a}};")
    scene.keep(cells, "aggregate")
    texts = [f"{cells}[1]", f"{cells}[2]", f"sizeof(enum {name})", f"sizeof {name}_b", f"{cells}[3] - 2 < 0"]
    offer(scene, "packed enumeration" if "packed" in head else "enumeration", [*texts, f"{name}_b - 9 < 0"])


def add_hidden_constant(scene: Scene) -> None:
    first, second = scene.fresh("c"), scene.fresh("c")
    forms = ["const int {} = {};", "static const int {} = {};", "constexpr int {} = {};"] * scene.file.is_cxx
    form = scene.pick([*forms, "const int {} = {};", "enum {{ {} = {} }};"])
    scene.declarations += [form.format(first, scene.random.randrange(2, 9)), form.format(second, f"{first} * {first}")]
    scene.namesakes.append(form.format(first, 20))
    offer(scene, "constant with a namesake", [second, f"{first} + {second}"])


def add_overload(scene: Scene) -> None:
    """Tells constants, variables and temporaries apart."""
    name, constant, plain = scene.fresh_global("which"), scene.fresh("c"), scene.fresh("k")
    for number, parameter in enumerate(["const U &", "U &", "const U *const &&"]):
        scene.definitions.append(f"template <class U> int {name}({parameter}) {{ return {number + 1}; }}")
    kind = scene.pick(NUMBERS).name
    scene.declarations += [f"const {kind} {constant} = n;", f"{kind} {plain} = n;"]
    operands = [constant, constant, plain, scene.any_scalar().pattern, scene.any_array().at(0)]
    offer(scene, "overload on const", [f"{name}({operand})" for operand in operands])


def add_copy_by_type(scene: Scene) -> None:
    """A variable that takes its type from another is a copy of it, not a reference."""
    scalar = scene.any_scalar()
    spellings = ["__typeof__(@)"] + ["decltype(@)", "decltype(@)", "auto", "decltype(auto)"] * scene.file.is_cxx

    def step(scope: Scope) -> list[str]:
        spelling, target = scene.pick(spellings), scene.pick(scope.writable)
        scene.tags.add(spelling.replace("(@)", ""))
        copy = View(scene.fresh("t"), scalar.type, 0, scalar.limit)
        return [
            f"{spelling.replace('@', scalar.pattern)} {copy.pattern} = {scalar.pattern};",
            f"{copy.pattern} = {storable(scope.owning(copy).operation(), copy.type).text};",
            f"{scope.place(target)} = {storable(scope.load(copy), target.type).text};",
        ]

    scene.steps.append(step)


def library_call(scope: Scope) -> Value:
    """With gcc's headers, an unqualified `sqrt` works in double and `abs` in int. Both round in only one way."""
    scene = scope.scene
    name, qualifier = scene.pick(["sqrt", "abs"]), scene.pick(["", "", "std::" * scene.file.is_cxx])
    scene.tags.add(f"{qualifier}{name}")
    number = cast(scope.operand(), scene.pick([FLOAT, FLOAT, DOUBLE, INT, LONG])).text
    if name == "abs":
        return Value(f"((long)(4 * {qualifier}abs({number})))", LONG, 4000)
    return Value(f"((long)({qualifier}sqrt({number} + 1001) * 1073741824) % 997)", LONG, 997)


def complex_arithmetic(scope: Scope) -> Value:
    """The host's library recovers infinities, and scales a division so that it does not overflow."""
    scene = scope.scene
    scene.tags.add("std::complex")
    parts = ["n", "n - 7", "n - 7", "INFINITY", "n * 1e200"]
    left, right = (f"std::complex<double>({scene.pick(parts)}, {scene.pick(parts)})" for _ in range(2))
    return Value(f"std::fpclassify(({left} {scene.pick('*/')} {right}).real())", INT, 10)


def add_host_code(scene: Scene) -> None:
    scene.host_sources += [library_call, *([complex_arithmetic] if scene.file.is_cxx else [])]


def add_library(scene: Scene) -> None:
    scene.sources.append(library_call)


def add_meaning(scene: Scene) -> None:
    ways = [add_function_name, add_sizes, add_enumeration, add_hidden_constant, add_copy_by_type, add_library]
    scene.pick(ways + ([add_overload] if scene.file.is_cxx else []))(scene)
