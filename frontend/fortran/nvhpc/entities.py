"""The names that a specification statement lists, read from its text, which fparser may not accept."""

from collections.abc import Iterator

from ....model.frozen import frozen
from ..reading.excerpts import Excerpt
from ..reading.statements import NAME, Kind, Statement
from .edits import take_type, whole

_KEYWORD = (
    r"common|dimension|save|external|intrinsic|target|allocatable|pointer"
    r"|public|private|optional|intent\(\w+\)"
)


@frozen
class Entity:
    """A name in a type, COMMON or attribute statement."""

    text: Excerpt
    head: Excerpt  # the type and attributes, up to the first name
    siblings: list[Excerpt]

    @property
    def name(self) -> str:
        return self.text.take(NAME)[0]

    @property
    def bounds(self) -> Excerpt | None:
        """With their parentheses."""
        rest = self.text.after(NAME)
        return rest.before(rest.take_group()[1]) if rest.starts("(") else None

    @property
    def type(self) -> str:
        return take_type(self.head)[0].text if self.text.statement.kind is Kind.DECLARATION else ""


def entities_of(statement: Statement) -> Iterator[Entity]:
    text = whole(statement)
    if (listed := text.partition("::")[1]) is None:
        is_typed = statement.kind is Kind.DECLARATION
        listed = take_type(text)[1].after(",") if is_typed else text.after(_KEYWORD)
    if listed.start and statement.kind in (Kind.DECLARATION, Kind.ATTRIBUTE):
        items = listed.items()
        if text.starts("common"):
            items = [each for part in listed.split(r"/\w*/") for each in part.items() if each]
        yield from (Entity(item, text.before(listed), items) for item in items)
