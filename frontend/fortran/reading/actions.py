"""Executable statements as written, the heads of constructs among them."""

from __future__ import annotations

from ....model.frozen import frozen
from ....model.reports.findings import Finding
from .excerpts import Excerpt
from .syntax import ImpliedDo, Reference, Syntax, Triplet, TypeSpec


@frozen
class Assignment:
    target: Syntax
    value: Syntax


@frozen
class PointerAssignment:
    pointer: Reference  # with any new bounds as its last list
    target: Syntax


@frozen
class ProcedureCall:
    procedure: Reference


@frozen
class Allocation:
    keyword: str  # allocate, deallocate or nullify
    objects: tuple[Reference, ...]
    options: dict[str, Syntax]
    type: TypeSpec | None = None


@frozen
class Output:
    options: dict[str, Syntax]  # `unit`, which PRINT lacks, `fmt` and the rest
    items: tuple[Syntax | ImpliedDo, ...]


@frozen
class Jump:
    keyword: str  # goto, if, exit, cycle, return or continue
    targets: tuple[str, ...] = ()  # labels, or the name of a construct
    selector: Syntax | None = None  # of a computed GOTO, an arithmetic IF or an alternate RETURN


@frozen
class Halt:
    is_error: bool
    code: Syntax | None
    quiet: Syntax | None = None


@frozen
class Guarded:
    """An IF or WHERE statement."""

    keyword: str
    condition: Syntax
    action: Action
    action_text: Excerpt


@frozen
class Condition:
    """Heads an arm of IF or WHERE, or a loop with no count."""

    test: Syntax | None


@frozen
class Counting:
    index: Reference
    bounds: tuple[Syntax, ...]  # first, last and perhaps a step


@frozen
class Concurrent:
    """DO CONCURRENT, or FORALL."""

    type: TypeSpec | None
    ranges: tuple[Counting, ...]
    mask: Syntax | None
    header: Excerpt
    locality: tuple[tuple[str, str, Reference], ...] = ()  # such as `reduce`, `+` and a variable
    action: Action | None = None  # of a FORALL statement


@frozen
class Associations:
    keyword: str  # associate, type or rank
    selectors: tuple[tuple[Excerpt, Syntax], ...]  # each with its name


@frozen
class Choices:
    """SELECT CASE's value, or what heads an arm of any SELECT. The default has none."""

    values: tuple[Syntax | Triplet, ...] = ()
    type: TypeSpec | None = None  # whose keyword is `class` after CLASS IS


@frozen
class HostOnly:
    """Any other statement, and one that we cannot parse."""

    refusal: Finding
    uses_files: bool = False


Action = (Assignment | PointerAssignment | ProcedureCall | Allocation | Output | Jump | Halt | Guarded) | (
    Condition | Counting | Concurrent | Associations | Choices | HostOnly
)


def innermost(action: Action) -> Action:
    """What an IF, WHERE or FORALL statement governs."""
    return innermost(action.action) if isinstance(action, Guarded | Concurrent) and action.action else action
