"""What every generator hands to the comparison."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass
class Case:
    """A procedure with one region under test. Each line that it prints starts with its name."""

    name: str
    kinds: list[str]
    # What it holds of those kinds, for the report.
    tags: list[str]
    lines: list[str]
    # How a call spells the procedure.
    callee: str
