#!/usr/bin/env python3
"""Runs random programs on the simulator, and compares each with its build without directives."""

from __future__ import annotations

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import generate
import write_c
import write_fortran

HOST_COMPILERS = {"c": "gcc", "cpp": "g++", "f90": "gfortran"}
CHIPS = {"sim": [("sm_90", "-O0"), ("gfx90a", "-O1")], "cuda-sim": [("sm_90", "-O3")]}


class Disagreement(Exception):
    pass


def output_of(command: list[str | Path], folder: Path, settings: dict[str, str] | None = None) -> str:
    done = subprocess.run(
        command, cwd=folder, capture_output=True, text=True, env=os.environ | (settings or {}), timeout=600, check=False
    )
    if done.returncode:
        raise Disagreement(done.stderr[:2000] or f"{command[0]} exited with {done.returncode}")
    return done.stdout


def source_of(seed: int, languages: list[str], cases: int) -> tuple[str, str]:
    """The language and the text."""
    model, language = ["omp", "acc"][seed % 2], languages[seed // 2 % len(languages)]
    program = generate.program(seed, model, language == "f90", cases)
    if language == "f90":
        return language, write_fortran.write(program, model)
    return language, write_c.write(program, model, language == "cpp")


def compare(offramp: Path, source: Path, seed: int, backend: str, with_vendors: bool) -> None:
    folder = source.parent
    plain, simulated, driver = folder / "plain", folder / "simulated", "fc" if source.suffix == ".f90" else "cc"
    output_of([HOST_COMPILERS[source.suffix[1:]], "-w", source, "-o", plain], folder)
    expected = output_of([plain], folder).splitlines()
    chip, level = CHIPS[backend][seed // 7 % len(CHIPS[backend])]
    output_of([offramp, driver, f"--backend={backend}", f"--arch={chip}", level, "-w", source, "-o", simulated], folder)
    for settings in ({"OFFRAMP_SIM_RACES": "1"}, {"OFFRAMP_SIM_SEED": str(seed)}, {"OFFRAMP_SIM_DEVICES": "0"}):
        found = output_of([simulated], folder, settings).splitlines()
        if found != expected:
            wrong = [" ".join(line.split()[:2]) for line in expected if line not in found]
            raise Disagreement(f"on {chip} with {settings}, these differ: {', '.join(wrong)}")
    for vendor, chip in [("cuda", "sm_90"), ("hip", "gfx90a")] if with_vendors else []:
        output_of(
            [offramp, driver, f"--backend={vendor}", f"--arch={chip}", "-w", "-c", source, "-o", simulated], folder
        )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("offramp", type=Path)
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--backend", choices=list(CHIPS), default="sim")
    parser.add_argument("--programs", type=int, default=8)
    parser.add_argument("--cases", type=int, default=10, help="regions in each program")
    parser.add_argument("--languages", nargs="+", choices=list(HOST_COMPILERS), default=list(HOST_COMPILERS))
    parser.add_argument(
        "--vendors-every", type=int, default=0, metavar="N", help="compile each Nth with nvcc and hipcc"
    )
    parser.add_argument("--keep", type=Path, help="a folder for the programs that fail")
    options = parser.parse_args()
    failures = 0
    for seed in range(options.first, options.first + options.programs):
        language, text = source_of(seed, options.languages, options.cases)
        with tempfile.TemporaryDirectory() as folder:
            source = Path(folder, f"seed{seed}.{language}")
            source.write_text(text)
            try:
                compare(
                    options.offramp.resolve(),
                    source,
                    seed,
                    options.backend,
                    options.vendors_every > 0 and seed % options.vendors_every == 0,
                )
            except Disagreement as problem:
                failures += 1
                print(f"{source.name}: {problem}".replace(f"{folder}/", ""), flush=True)
                if options.keep:
                    options.keep.mkdir(parents=True, exist_ok=True)
                    (options.keep / source.name).write_text(text)
    print(f"{options.programs - failures} of {options.programs} programs agree")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
