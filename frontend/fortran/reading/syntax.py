"""Expressions, types and shapes as written. `f(i)` may be an element, a call or a constructor."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import fields, is_dataclass
from typing import Literal

from ....model.frozen import frozen
from .excerpts import Excerpt


@frozen
class Number:
    category: Literal["integer", "real", "logical"]
    digits: str  # `12`, `1.5d0` or `.true.`
    kind: Syntax | None  # what follows `_`
    source: Excerpt


@frozen
class String:
    value: bytes
    source: Excerpt


@frozen
class Bits:
    """A binary, octal or hexadecimal constant."""

    value: int
    source: Excerpt


@frozen
class Triplet:
    first: Syntax | None
    last: Syntax | None
    stride: Syntax | None


@frozen
class Substring:
    """Of a literal. That of a variable is a `Reference`."""

    string: Syntax
    range: Triplet
    source: Excerpt


@frozen
class Argument:
    """A subscript, or an actual argument."""

    value: Syntax | Triplet
    keyword: str = ""
    by_value: bool = False  # `%val(x)`


@frozen
class Part:
    """One name of `a(i)%b(j)(1:2)`, with the lists in parentheses that follow it."""

    name: str
    lists: tuple[tuple[Argument, ...], ...]
    source: Excerpt  # from the start of the designator to the end of this part


@frozen
class Reference:
    parts: tuple[Part, ...]
    source: Excerpt

    @property
    def root(self) -> str:
        return self.parts[0].name

    @property
    def arguments(self) -> tuple[Argument, ...]:
        """The first list after its last name."""
        return self.parts[-1].lists[0] if self.parts[-1].lists else ()


@frozen
class Operation:
    operator: str  # relations are spelt `==`, `/=`, `<` and so on
    operands: tuple[Syntax, ...]
    source: Excerpt


@frozen
class Parenthesised:
    """`(x)`, or with two items a complex constant."""

    items: tuple[Syntax, ...]
    source: Excerpt


@frozen
class ImpliedDo:
    items: tuple[Syntax | ImpliedDo, ...]
    index: Reference
    bounds: tuple[Syntax, ...]  # first, last and perhaps a step
    source: Excerpt


@frozen
class Constructor:
    type: TypeSpec | None
    items: tuple[Syntax | ImpliedDo, ...]
    source: Excerpt


@frozen
class Opaque:
    """What stands where an expression could: `*`, `:`, a label, or text that we cannot parse."""

    source: Excerpt


Syntax = Number | String | Substring | Bits | Reference | Operation | Parenthesised | Constructor | Opaque


@frozen
class TypeSpec:
    keyword: str  # without blanks; `type`, `class` and `procedure` go with a name
    source: Excerpt
    name: str = ""
    kind: Syntax | None = None
    length: Syntax | None = None  # of a string, or the 8 of `real*8`


@frozen
class Bounds:
    """One dimension as declared."""

    lower: Syntax | None
    upper: Syntax | None
    mark: str = ""  # what stands for a missing `upper`: `:`, `*` or `..`


def plain_name(syntax: object) -> str:
    """The `a` of `a` or `a(i)`. Empty for a component, and for what is no reference."""
    return syntax.root if isinstance(syntax, Reference) and len(syntax.parts) == 1 else ""


def nodes_in(node: object) -> Iterator[object]:
    """Of an expression or a statement, at any depth."""
    if is_dataclass(node) and not isinstance(node, Excerpt):
        yield node
        node = tuple(getattr(node, field.name) for field in fields(node))
    for child in node.values() if isinstance(node, dict) else node if isinstance(node, tuple) else ():
        yield from nodes_in(child)


def references_in(node: object) -> Iterator[Reference]:
    return (each for each in nodes_in(node) if isinstance(each, Reference))
