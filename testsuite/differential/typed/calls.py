"""Functions, methods and lambdas: pure or with effects, and often named like something of a library's."""

from __future__ import annotations

from dataclasses import replace

from .scene import Scene, Scope, View, local
from .values import NUMBERS, Type, Value, cast, combine, limit_of, literal, storable

# With the number of their arguments. gcc's headers declare none of these at file scope, and the vendors' do.
VENDOR_FUNCTIONS = {"max": 2, "min": 2, "umin": 2, "llmax": 2, "rsqrt": 1, "erfinv": 1, "normcdf": 1, "rcbrt": 1}
# Only a namespace may have its own.
STANDARD_FUNCTIONS = {"fmax": 2, "fmin": 2, "pow": 2, "fabs": 1, "floor": 1, "exp": 1}
ACCESSORS = ["get", "size", "data", "move", "forward", "begin", "at", "front", "real", "norm"]
GLOBAL_NAMES = [*VENDOR_FUNCTIONS, *ACCESSORS]


def define(scene: Scene, wanted: str, head: str, rest: str) -> str:
    """Defines a function, under the wanted name if it can. Returns how a call spells it."""
    file, routine = scene.file, ["#pragma acc routine seq"] if scene.file.model == "acc" and "<" not in head else []
    is_new = wanted not in scene.names
    scene.names.add(wanted)
    if not file.is_cxx or wanted in file.free_names:
        name = wanted if wanted in file.free_names else scene.fresh_global(wanted)
        file.free_names.discard(wanted)
        scene.definitions += [*routine, f"{head} {name}{rest}"]
        return name
    space = scene.fresh_global("space")
    scene.definitions += [f"namespace {space} {{", *routine, f"{head} {wanted}{rest}", "}"]
    if not is_new or scene.chance(0.2):
        return f"{space}::{wanted}"
    is_unrivalled = wanted in GLOBAL_NAMES and wanted not in file.global_names
    scene.declarations.append(f"using namespace {space};" if is_unrivalled else f"using {space}::{wanted};")
    return wanted


def result_from(scene: Scene, inputs: list[View], kind: Type) -> str:
    """An expression that depends on each input."""
    scope = Scope(scene, inputs, has_size=False)
    value = scope.expression(1)
    for each in inputs:
        value = combine(scene.pick("+-"), combine("*", scope.load(each), literal(scene.pick([1, 3, 5]))), value)
    return storable(value, kind).text


def argument(scope: Scope, kind: Type) -> str:
    return storable(replace(scope, sources=[]).expression(1), kind).text


def add_namesake(scene: Scene) -> None:
    """A pure function that does something else than the library's of its name."""
    known = VENDOR_FUNCTIONS | (STANDARD_FUNCTIONS if scene.file.is_cxx else {})
    wanted, kind = scene.pick([*known, "max", "min"]), scene.pick([scene.any_scalar().type, *NUMBERS[-4:]])
    parameters = [local(name, kind) for name in "xy"[: known[wanted]]]
    is_template = scene.file.is_cxx and scene.chance(0.4)
    spelt = "U" if is_template else kind.name
    head = f"{'template <class U> ' if is_template else ''}static {spelt}"
    listed = ", ".join(f"{spelt} {each.pattern}" for each in parameters)
    name = define(scene, wanted, head, f"({listed}) {{ return {result_from(scene, parameters, kind)}; }}")

    def source(scope: Scope) -> Value:
        scene.tags.add(f"own {wanted}")
        texts = [cast(scope.operand(), kind).text if is_template else argument(scope, kind) for _ in parameters]
        return Value(f"{name}({', '.join(texts)})", kind, limit_of(kind))

    scene.sources.append(source)
    if len(parameters) == 2:
        running = scene.scalar(kind).pattern

        def step(scope: Scope) -> list[str]:
            scene.tags.add(f"running own {wanted}")
            return [f"{running} = {name}({running}, {cast(scope.expression(), kind).text});"]

        scene.steps.append(step)


def advance(scene: Scene, state: str, kind: Type) -> str:
    """The body of a function of `x` that changes its state, and returns something that depends on it."""
    inputs = [local(state, kind), local("x", kind)]
    return f"{{ {state} = {result_from(scene, inputs, kind)}; return {result_from(scene, inputs[:1], kind)}; }}"


def offer_effect(scene: Scene, call: str, kind: Type, tag: str) -> None:
    """The argument replaces the call's `@`."""

    def effect(scope: Scope) -> Value:
        scene.tags.add(tag)
        return Value(call.replace("@", argument(scope, kind)), kind, limit_of(kind))

    scene.effects.append(effect)


def add_function_with_effect(scene: Scene) -> None:
    kind, wanted = scene.pick(NUMBERS), scene.pick(ACCESSORS)
    way = scene.pick(["global", "pointer", "element", "const pointer", *(["reference"] if scene.file.is_cxx else [])])
    if way == "global":
        state = scene.expose(scene.declared_scalar(kind))
    else:
        state = scene.array(kind, length=4).pinned("1") if way == "element" else scene.scalar(kind)
    parameter, inside, passed = {
        "global": ("", state.pattern, ""),
        "const pointer": (f"const {kind.name} *state, ", f"(*({kind.name} *)state)", f"&{state.pattern}, "),
        "reference": (f"{kind.name} &state, ", "state", f"{state.pattern}, "),
    }.get(way, (f"{kind.name} *state, ", "state[0]", f"&{state.pattern}, "))
    name = define(scene, wanted, f"static {kind.name}", f"({parameter}{kind.name} x) {advance(scene, inside, kind)}")
    scene.views += [state] if scene.chance(0.4) else []
    offer_effect(scene, f"{name}({passed}@)", kind, f"{wanted} with an effect by {way}")


def add_method_with_effect(scene: Scene) -> None:
    kind, name, holder = scene.pick(NUMBERS), scene.fresh("o"), scene.fresh_global("class")
    accessor, symbol, is_mutable = scene.pick(ACCESSORS), scene.pick(["<<", "+", "*", "==", "%"]), scene.chance(0.5)
    method, call = scene.pick(
        [(accessor, f".{accessor}(@)")] * 2
        + [("operator()", "(@)"), ("operator[]", "[@]"), (f"operator{symbol}", f" {symbol} @")]
    )
    qualifier = "const " if is_mutable else ""
    scene.definitions += [
        f"struct {holder} {{",
        f"{'mutable ' if is_mutable else ''}{kind.name} state;",
        f"{kind.name} {method}({kind.name} x) {qualifier}{advance(scene, 'state', kind)}",
        "};",
    ]
    scene.declarations.append(f"{scene.pick([qualifier, ''])}{holder} {name} = {{3}};")
    scene.keep(name, "aggregate")
    scene.report(name, f"{name}.state")
    offer_effect(scene, f"({name}{call})", kind, f"{method} with an effect{' on a mutable member' * is_mutable}")


def add_effect(scene: Scene) -> None:
    (add_method_with_effect if scene.file.is_cxx and scene.chance(0.5) else add_function_with_effect)(scene)


def declare_lambda(scene: Scene, among: list[str], captures: str, kind: Type, rest: str) -> str:
    name, qualifier = scene.fresh("f"), "const " if "mutable" not in rest and scene.chance(0.3) else ""
    among.append(f"{qualifier}auto {name} = [{captures}]({kind.name} x) {rest};")
    return name


def add_pure_lambda(scene: Scene) -> None:
    """What it captured by value may change, or be hidden by a namesake, before the region calls it."""
    kind, scalar, own = scene.pick(NUMBERS), scene.any_scalar(), local(scene.fresh("k"), scene.pick(NUMBERS))
    scene.declarations.append(f"{own.type.name} {own.pattern} = n + {scene.random.randrange(9)};")
    way = scene.pick(["value", "value", "reference", "initialiser", "pointer", "lambda"])
    captured = scene.pick([[own], [scalar], [own, scalar]])
    captures = scene.pick(["=", ", ".join(each.pattern for each in captured)])
    if way == "reference":
        captured, captures = [scene.expose(scalar)], scene.pick(["&", f"&{scalar.pattern}"])
    elif way == "initialiser":
        captured, captures = [replace(own, pattern="kept")], f"kept = {own.pattern}"
    elif way == "pointer":
        array, pointer = scene.expose(scene.any_array(), is_held=True), scene.fresh("p")
        scene.declarations.append(f"{array.type.name} *{pointer} = {array.address(1)};")
        captured, captures = [View(f"{pointer}[(long)x & 15]", array.type, 0, array.limit)], "="
    elif way == "lambda":
        inner = scene.fresh("f")
        scene.declarations.append(f"auto {inner} = [=] {{ return {own.pattern}; }};")
        captured, captures = [replace(own, pattern=f"{inner}()")], "="
    body = f"-> {kind.name} {{ return {result_from(scene, [*captured, local('x', kind)], kind)}; }}"
    name = declare_lambda(scene, scene.declarations, captures, kind, body)
    change = scene.pick(["", "", "name", "pointer", "namesake"])
    if change == "namesake":
        scene.namesakes.append(f"{own.type.name} {own.pattern} = 50;")
    elif change:
        pointer = scene.fresh("p")
        through = f"auto *{pointer} = &{own.pattern}; *{pointer}" if change == "pointer" else own.pattern
        scene.declarations.append(f"{through} = 90;")

    def source(scope: Scope) -> Value:
        scene.tags |= {f"lambda that captures by {way}", change and f"capture changed by {change}"}
        return Value(f"{name}({argument(scope, kind)})", kind, limit_of(kind))

    scene.sources.append(source)


def add_lambda_with_effect(scene: Scene) -> None:
    kind = scene.pick(NUMBERS)
    state, is_mutable = scene.scalar(kind), scene.chance(0.3)
    rest = f"{'mutable ' * is_mutable}-> {kind.name} {advance(scene, state.pattern, kind)}"
    captures = scene.pick(["=", state.pattern] if is_mutable else ["&", f"&{state.pattern}"])
    name = declare_lambda(scene, scene.openings if scene.chance(0.25) else scene.declarations, captures, kind, rest)
    if is_mutable:
        # A closure need not be copied back.
        scene.is_repeatable = False
    elif scene.file.model == "acc" or scene.chance(0.5):
        # OpenMP maps what a lambda captured by reference.
        scene.expose(state)
    scene.views += [state] if scene.chance(0.4) else []
    offer_effect(scene, f"{name}(@)", kind, "mutable lambda" if is_mutable else "lambda that writes by reference")


def add_lambda(scene: Scene) -> None:
    (add_pure_lambda if scene.chance(0.6) else add_lambda_with_effect)(scene)
