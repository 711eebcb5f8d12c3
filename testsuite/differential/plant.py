#!/usr/bin/env python3
"""Shows that the random programs catch faults of the emitters, by planting each in all the text that they emit."""

from __future__ import annotations

import argparse
import functools
import os
import shlex
import sys
import tempfile
from pathlib import Path
from unittest import mock

import compare
import program

# Each is a script for `sed -E`.
FAULTS = {
    "barriers are left out": r"s/__syncthreads\(\)|\w+\.barrier\(\)/(void)0/",
    "an atomic is a plain update": r"s/offramp::atomic_update<offramp::Sum>/[](auto \&x, auto v) { x += v; }/",
    "a loop's last value is left out": r"s/offramp::up_to\b/offramp::below/",
    "lastprivate takes the first trip": r"s/(is_last\w* = trip\w*) \+ 1 == [^;]*/\1 == 0/",
    "a maximum starts from the identity of a minimum": r"s/initial<offramp::Maximum>/initial<offramp::Minimum>/",
    "a team's result is not posted": r"s/\w+\.post\([^;]*\);/;/",
    "every thread does the leader's work": r"s/if \((\w+\.rank\(\)|threadIdx\.x) == 0\)/if (true)/",
    "data is not copied back": r"s/OFFRAMP_TOFROM/OFFRAMP_TO/",
}

# It stands in for one of gcc's compilers proper, and edits the files that lie in offramp's working folder.
PLANTER = """#!/bin/sh
for word; do
  case $word in */offramp/work-*) [ -f "$word" ] && sed -i -E {script} "$word" ;; esac
done
exec {compiler} "$@" 2>>{log}
"""


def disagreement(offramp: Path, seed: int) -> str | None:
    with tempfile.TemporaryDirectory() as folder:
        trial = compare.Trial(program.make(seed, list(compare.HOST_COMPILERS), 10, ["nests"]), Path(folder))
        trial.compare(offramp, "sim", None, False)
    return next((f"{name} {finding.detail}" for name, finding in trial.findings.items()), None)


@functools.cache
def agrees_unplanted(offramp: Path, seed: int) -> bool:
    return disagreement(offramp, seed) is None


def catch(offramp: Path, script: str, seeds: range) -> str | None:
    """Which program catches the fault, and how. An error of the compiler does not count."""
    with tempfile.TemporaryDirectory() as folder:
        log = Path(folder, "log")
        for name in ("cc1", "cc1plus"):
            compiler = compare.execute(["gcc", f"-print-prog-name={name}"], Path(folder)).stdout.strip()
            words = {"script": script, "compiler": compiler, "log": str(log)}
            Path(folder, name).write_text(PLANTER.format_map({key: shlex.quote(word) for key, word in words.items()}))
            Path(folder, name).chmod(0o755)
        for seed in seeds:
            log.write_text("")
            with mock.patch.dict(os.environ, COMPILER_PATH=folder):
                found = disagreement(offramp, seed)
            if found and "error: " not in log.read_text() and agrees_unplanted(offramp, seed):
                return f"program {seed - seeds.start + 1}: {found}"
    return None


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("offramp", type=Path)
    parser.add_argument("--programs", type=int, default=12, help="how many to try on each fault")
    options = parser.parse_args()
    missed = 0
    for fault, script in FAULTS.items():
        found = catch(options.offramp.resolve(), script, range(options.programs))
        missed += found is None
        print(f"{fault}: {'MISSED' if found is None else f'caught by {found}'}", flush=True)
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())
