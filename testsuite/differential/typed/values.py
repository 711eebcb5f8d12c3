"""C's arithmetic with a bound on every value, so that nothing signed overflows and nothing real is rounded.

A real value is a whole number of quarters. So its sums are exact in any order, and with or without fused operations.
"""

from __future__ import annotations

import math
from dataclasses import dataclass


@dataclass(frozen=True)
class Type:
    name: str
    bits: int
    is_signed: bool = True
    is_real: bool = False

    @property
    def largest(self) -> int:
        """The magnitude up to which arithmetic is exact."""
        if self.is_real:
            return 1 << (22 if self.bits == 32 else 50)
        return (1 << (self.bits - self.is_signed)) - 1

    @property
    def wraps(self) -> bool:
        """Whether a variable may take any integer, which gcc then reduces to its width."""
        return self.bits < 32 or not self.is_signed

    @property
    def word(self) -> str:
        return self.name.replace(" ", "_")


BOOL = Type("bool", 1, False)
CHAR, UCHAR = Type("signed char", 8), Type("unsigned char", 8, False)
SHORT, USHORT = Type("short", 16), Type("unsigned short", 16, False)
INT, UINT = Type("int", 32), Type("unsigned", 32, False)
LONG, ULONG = Type("long", 64), Type("unsigned long", 64, False)
FLOAT, DOUBLE = Type("float", 32, is_real=True), Type("double", 64, is_real=True)
# Every pattern of bits is a value of these, so they may share their storage with each other.
PUNNABLE = [CHAR, UCHAR, SHORT, USHORT, UINT, ULONG]
NUMBERS = [*PUNNABLE, INT, LONG, FLOAT, DOUBLE]
TYPES = [BOOL, *NUMBERS]

# An assignment stores no more than this in a variable that does not wrap.
STORED = 1000


@dataclass(frozen=True)
class Value:
    # It needs no brackets as an operand.
    text: str
    type: Type
    bound: int


def literal(number: int) -> Value:
    return Value(str(number) if number >= 0 else f"({number})", INT, abs(number))


def promoted(kind: Type) -> Type:
    return INT if kind.bits < 32 else kind


def common(left: Type, right: Type) -> Type:
    """The usual arithmetic conversions."""
    return max(promoted(left), promoted(right), key=lambda kind: (kind.is_real, kind.bits, not kind.is_signed))


def whole(value: Value) -> Value:
    return Value(f"((long){value.text})", LONG, value.bound) if value.type.is_real else value


def within(value: Value, bound: int) -> Value:
    """A value of the same promoted type, and at most this magnitude."""
    if value.bound <= bound:
        return value
    modulus = max(1, min(bound, 997))
    quarter = {FLOAT: " * 0.25f", DOUBLE: " * 0.25"}.get(value.type, "")
    return Value(f"({whole(value).text} % {modulus}{quarter})", promoted(value.type), modulus - 1)


def storable(value: Value, kind: Type) -> Value:
    return whole(value) if kind.wraps else within(value, STORED)


def limit_of(kind: Type) -> int:
    """The bound of a variable that is only assigned."""
    return kind.largest + kind.is_signed if kind.wraps else STORED


def cast(value: Value, kind: Type) -> Value:
    return Value(f"(({kind.name}){storable(value, kind).text})", kind, limit_of(kind))


def balanced(operator: str, left: Value, right: Value) -> tuple[Value, Value, Type, int]:
    """Operands that are safe together, and the type and bound of their result."""
    kind = common(left.type, right.type)
    if kind.wraps:
        return left, right, kind, kind.largest

    def bound() -> int:
        # A bitwise result can reach the next power of two.
        return left.bound * right.bound if operator == "*" else 2 * max(left.bound, right.bound) + 1

    if max(bound(), left.bound, right.bound) > kind.largest:
        share = math.isqrt(kind.largest) if operator == "*" else kind.largest // 4
        left, right = within(left, share), within(right, share)
    return left, right, kind, bound()


def combine(operator: str, left: Value, right: Value) -> Value:
    if operator in ("<", ">", "==", "!=", "&&", "||"):
        return Value(f"({left.text} {operator} {right.text})", INT, 1)
    if operator in "&|^":
        left, right = whole(left), whole(right)
    if operator == "*" and left.type.is_real:
        right = whole(right)
    left, right, kind, bound = balanced(operator, left, right)
    return Value(f"({left.text} {operator} {right.text})", kind, bound)


def select(test: Value, left: Value, right: Value) -> Value:
    left, right, kind, bound = balanced("+", left, right)
    return Value(f"({test.text} ? {left.text} : {right.text})", kind, bound)
