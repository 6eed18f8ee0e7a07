"""A directive's text with its continuation lines joined, and the way back to the user's source."""

from bisect import bisect_right

from ..frozen import frozen
from ..span import Span


@frozen
class DirectiveText:
    """All that follows `#pragma` or `!$`, without comments: `acc parallel loop`, `nvidia compare(a)`."""

    text: str
    pieces: tuple[tuple[int, Span], ...]  # where each run of `text` starts in it, ascending, and in the file

    def span(self, start: int, end: int) -> Span:
        index = max(bisect_right(self.pieces, start, key=lambda piece: piece[0]) - 1, 0)
        offset, origin = self.pieces[index]
        if index + 1 < len(self.pieces):
            end = min(end, self.pieces[index + 1][0])
        if not origin.column:
            return Span(origin.file, origin.line)
        return Span(origin.file, origin.line, origin.column + start - offset, end - start)
