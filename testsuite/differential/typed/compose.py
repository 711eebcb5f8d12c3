"""Composes a case of C or C++: variables of random types, the features of a few kinds, a region, and host code."""

from __future__ import annotations

import random
import re
from collections.abc import Callable
from dataclasses import replace

from case import Case

from . import aliases, calls, loops, meaning, parallel, updates
from .scene import File, Scene, Scope
from .values import NUMBERS, TYPES


def add_hidden_write(scene: Scene) -> None:
    ways = [
        aliases.add_pointer,
        aliases.add_pointer,
        aliases.add_spelling,
        aliases.add_union,
        calls.add_effect,
        calls.add_effect,
    ]
    scene.pick(ways)(scene)


# What each kind adds to the scene. Some also change how names, loops and clauses are chosen.
FEATURES: dict[str, list[Callable[[Scene], None]]] = {
    "reductions": [updates.add_reductions],
    "array-reductions": [],
    "atomics": [],
    "loops": [aliases.add_changing_pointer],
    "aliases": [aliases.add_alias],
    "maps": [add_hidden_write],
    "cache": [],
    "calls": [calls.add_effect],
    "lambdas": [calls.add_lambda],
    "meaning": [meaning.add_meaning],
    "names": [calls.add_namesake],
    "host": [meaning.add_host_code, calls.add_namesake],
}
PARALLEL_KINDS = {"array-reductions", "atomics", "cache"}
ORDERED_KINDS = {"reductions", "loops", "calls", "maps"}

# A result shows neither the sign of a zero nor the bits of a NaN.
PRELUDE = """static double plain(double number) { return number == number ? number + 0.0 : 0.125; }
static void show_number(const char *name, double number) { printf("%s %.17g\\n", name, plain(number)); }
static unsigned long digest(unsigned long sum, double number, unsigned long low_bits) {
  number = plain(number);
  unsigned long bits;
  memcpy(&bits, &number, sizeof bits);
  return (sum ^ bits ^ (bits >> 32)) * 1099511628211u + low_bits;
}
"""
HELPERS = """static void fill_{word}({name} *cells, int length, unsigned seed, int lowest, int span) {{
  for (int k = 0; k < length; k++) {{
    seed = seed * 1103515245u + 12345u;
    if (span) cells[k] = (lowest + (int)(seed >> 8) % span){scale}; else cells[k] = lowest;
  }}
}}
static void show_{word}(const char *name, const {name} *cells, int length) {{
  unsigned long sum = 0;
  for (int k = 0; k < length; k++) sum = digest(sum, cells[k], {low_bits});
  printf("%s %lx\\n", name, sum);
}}
"""


def prelude() -> str:
    real, integer = {"scale": " * 0.25", "low_bits": "0"}, {"scale": "", "low_bits": "cells[k]"}
    return PRELUDE + "".join(
        HELPERS.format(word=t.word, name=t.name, **(real if t.is_real else integer)) for t in TYPES
    )


def kinds_for(model: str, is_cxx: bool) -> list[str]:
    """OpenMP has no `cache`, and infers nothing about a loop."""
    absent = ({"cache", "reductions", "loops"} if model == "omp" else set()) | (set() if is_cxx else {"lambdas"})
    return [kind for kind in FEATURES if kind not in absent]


def new_file(chooser: random.Random, model: str, is_cxx: bool) -> File:
    names = {name for name in calls.GLOBAL_NAMES if not is_cxx or chooser.random() < 0.3}
    return File(model, is_cxx, chooser.random() < 0.7, names, set(names))


def ordered_region(scope: Scope) -> tuple[str, list[str]]:
    scene = scope.scene
    lines: list[str] = []
    for number in range(2 if scene.interludes or scene.chance(0.15) else 1):
        if number and scene.interludes:
            lines += scene.pick(scene.interludes)(scope)
        elif scene.chance(0.1):
            lines += loops.assignment(scope)
        lines += loops.loop(replace(scope, readable=list(scene.views), writable=list(scene.views)))
    directive = scene.in_model("target", scene.pick(["kernels"] * 8 + ["serial", "parallel num_gangs(1)"]))
    return directive, ["{", *scene.openings, *lines, "}"]


def with_data(scene: Scene, directive: str, body: list[str]) -> list[str]:
    """The region with clauses under which all that it writes comes back. With no directive, the body calls it."""
    words = set(re.findall(r"\w+", " ".join([directive, *body])))
    clause, implies = scene.in_model("map(tofrom: {})", "copy({})"), 0.9 if "maps" in scene.kinds else 0.4
    clauses = [text for name, text in scene.clauses.items() if name in words]
    outer, inner, declared = [], [], []
    for storage in scene.storages:
        is_named, item = storage.name in words, storage.name + storage.section
        if not is_named and not storage.is_exposed:
            continue
        if storage.form == "declared":
            declared.append(storage.name)
            continue
        # OpenMP translates a pointer into an array that the same construct maps.
        is_found = "maps" in scene.kinds and scene.file.model == "omp" and storage.form == "aggregate" and is_named
        is_found = is_found and not storage.is_held and all("[0:0]" in text for text in clauses)
        is_outer = (storage.is_exposed and not is_found) or scene.chance(0.3 * (1 - implies))
        outer += [item] if is_outer else []
        is_implied = {"aggregate": True, "scalar": "kernels" in directive, "pointer": is_outer}[storage.form]
        if is_named and not (is_implied and not storage.is_reduced and scene.chance(implies)):
            inner.append(item)
    clauses += [clause.format(", ".join(inner))] if inner else []
    opening = [" ".join([f"#pragma {scene.file.model} {directive}", *clauses])] if directive else []
    lines = [*scene.preparations, *opening, *body]
    if outer:
        scratch = [scene.in_model(f"map(alloc: {name})", f"create({name})") for name in scene.scratch]
        lines = [
            " ".join([scene.pragma("target data", "data"), clause.format(", ".join(outer)), *scratch]),
            "{",
            *lines,
            "}",
        ]
    if declared:
        names = ", ".join(declared)
        lines.insert(0, scene.pragma(f"target update to({names})", f"update device({names})"))
        lines.append(scene.pragma(f"target update from({names})", f"update self({names})"))
    return lines


def host_code(scene: Scene) -> list[str]:
    views = [view for view in scene.views if view.works_on_host]
    scope = Scope(scene, views, views, scene.sources + scene.host_sources * 2)
    if "host" not in scene.kinds:
        return loops.assignment(scope) if scene.chance(0.2) else []
    shown = f'show_number("{scene.name} host", {scene.pick(scope.sources)(replace(scope, sources=[])).text});'
    return [shown, *(loops.loop(scope) if scene.chance(0.5) else [])]


def case(name: str, chooser: random.Random, file: File, offered: list[str]) -> Case:
    """A case of one of the kinds that are offered, or often of several."""
    kinds = [chooser.choice(offered)]
    while chooser.random() < 0.4:
        other = chooser.choice(offered)
        together = {*kinds, other}
        kinds += [] if together & PARALLEL_KINDS and together & ORDERED_KINDS else [other]
    scene = Scene(name, chooser, file, kinds)
    for _ in range(2):
        scene.publish(scene.array(scene.pick(TYPES if scene.chance(0.3) else NUMBERS), scene.chance(0.4)))
    scene.publish(scene.scalar(scene.pick(TYPES), scene.chance(0.5)))
    for kind in kinds:
        for add in FEATURES[kind]:
            add(scene)
    before, runs = host_code(scene), 2 if scene.is_repeatable and scene.chance(0.15) else 1
    scope = Scope(scene, list(scene.views), list(scene.views), scene.sources, weight=runs, is_ordered=True)
    is_free = not (ORDERED_KINDS & {*kinds} or scene.openings or scene.effects or scene.steps)
    if kinds == ["lambdas"] and scene.chance(0.3):
        directive, body, runs = "", parallel.forall(scope), 1
    elif PARALLEL_KINDS & {*kinds} or (is_free and scene.chance(0.4)):
        # Its reductions may count on their first values, and it has no place for the region's own declarations.
        views, runs = [view for view in scene.views if view.works_on_host], 1
        directive, body = parallel.loop(Scope(scene, views, [], scene.sources))
    else:
        directive, body = ordered_region(scope)
    region = with_data(scene, directive, body)
    if runs > 1 or scene.namesakes:
        region = [f"{'for (int run = 0; run < 2; run++) ' * (runs > 1)}{{", *scene.namesakes, *region, "}"]
    after = host_code(scene)
    head = f"{'template <class T> ' * bool(scene.parameter)}static void {name}(int n) {{"
    lines = [*scene.definitions, head, *scene.declarations, *before, *region, *after, *scene.reports, "}"]
    call = f"{name}<{scene.parameter.name}>" if scene.parameter else name
    return Case(name, list(dict.fromkeys(kinds)), sorted(scene.tags - {""}), lines, call)
