"""Changes to the user's files."""

from ..frozen import frozen
from ..span import Span


@frozen
class Edit:
    """`text` replaces the span's characters, which may run on past the end of its line.

    Columns and lengths count code points, without a byte order mark; a CRLF is two.
    """

    span: Span
    text: str


@frozen
class Fix:
    """Edits that belong together. They do not overlap, and all are placed in the unedited file."""

    message: str
    edits: tuple[Edit, ...]
