"""Advice as a value, from which both a finding's help and an edit of the source are made."""

from enum import Enum, auto

from ..frozen import frozen
from ..span import Span


class Side(Enum):
    BEFORE = auto()
    AFTER = auto()


@frozen
class InsertDirective:
    """A new directive beside the statement or construct at `span`."""

    side: Side
    span: Span
    text: str  # with its sentinel

    def __str__(self) -> str:
        return f"`{self.text}`"


@frozen
class ChangeClause:
    """The variable at `span` leaves its clause for this one."""

    span: Span
    text: str

    def __str__(self) -> str:
        return f"`{self.text}`"


@frozen
class AddClause:
    """One more clause for the directive at `span`."""

    span: Span
    text: str

    def __str__(self) -> str:
        return f"`{self.text}`"


@frozen
class RemoveVariable:
    """The variable at `span` leaves its directive."""

    span: Span
    text: str

    def __str__(self) -> str:
        return f"`{self.text}`"


Remedy = InsertDirective | ChangeClause | AddClause | RemoveVariable

# Plain words, or words and remedies in the order in which they are read. Each remedy would do by itself.
Advice = str | tuple[str | Remedy, ...]
