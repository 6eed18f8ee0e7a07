"""Parsed directives. Expressions stay text, for the host compiler or a front end to make sense of."""

from collections.abc import Iterator

from ..dialects.traits import TRAITS, Traits
from ..frozen import frozen
from ..reports.findings import Finding
from ..span import Span
from .words import (
    COMPUTE_CONSTRUCTS,
    DECLARATIVE,
    IN_DEVICE_CODE,
    LOOP_SHAPING_CLAUSES,
    PRIVATIZING_CLAUSES,
    WITH_STATEMENT,
    Construct,
    Dialect,
    Leaf,
    Word,
)


@frozen
class HostText:
    """An expression in the user's language."""

    text: str
    span: Span
    key: str = ""  # `dim`, `static`, `devnum` or `force`; the default keys `num`, `length`, `queues` are ""


@frozen
class Subscript:
    """`first:second`, where `second` is a length in C and the last index in Fortran, or a plain index."""

    first: HostText | None
    second: HostText | None = None
    is_range: bool = True
    stride: HostText | None = None


@frozen
class DataReference:
    """A variable in a clause: `grid%u(1:n,:)` has root `grid`, base `grid%u` and two subscripts.

    In C, plain indices ahead of a range belong to the base: that of `rows[i][0:n]` is `rows[i]`.
    A COMMON block's root and base are `/name/`. Fortran text is in lower case.
    """

    text: str
    root: str
    base: str
    subscripts: tuple[Subscript, ...]
    span: Span
    block: str = ""  # the `/name/` that was written, if this is one of the members put in its place


@frozen
class Clause:
    word: Word
    span: Span
    references: tuple[DataReference, ...] = ()
    values: tuple[HostText, ...] = ()  # `*`, as in `tile(*)`, is kept as text
    names: tuple[
        str, ...
    ] = ()  # of `default`, `device_type`, `routine` and `bind` (a string keeps its quotes)
    modifiers: frozenset[str] = (
        frozenset()
    )  # `zero`, `readonly`, `always`, `alwaysin`, `alwaysout`, `capture`
    operator: str = ""  # of a reduction, as C spells it; Fortran's `.eqv.` and `.neqv.` are `==` and `!=`
    spelling: str = ""  # as it was written, if not as `word`, with `{}` for its list: `map(to: {})`

    @property
    def name(self) -> str:
        return self.spelling.partition("(")[0] or str(self.word)


@frozen
class Directive:
    """Clauses for other device types have been dropped, and ours have replaced the defaults."""

    construct: Construct
    clauses: tuple[Clause, ...]
    span: Span
    combined: bool = False  # a compute construct with `loop`
    is_end: bool = False
    dialect: Dialect = Dialect.OPENACC
    spelling: str = ""  # its name in that dialect
    leaves: tuple[Leaf, ...] = ()  # outermost first
    refusal: Finding | None = None  # of one that the host compiler may yet take; device code raises it

    @property
    def name(self) -> str:
        return self.spelling or (f"{self.construct} loop" if self.combined else str(self.construct))

    @property
    def traits(self) -> Traits:
        return TRAITS[self.dialect]

    @property
    def takes_statement(self) -> bool:
        return self.construct in WITH_STATEMENT

    @property
    def takes_loop(self) -> bool:
        return self.combined or self.construct is Construct.LOOP

    @property
    def is_device_code(self) -> bool:
        return self.construct in IN_DEVICE_CODE

    @property
    def is_for_host_compiler(self) -> bool:
        """Whether it stays in the host's text, where it stands outside a compute construct."""
        return self.is_device_code and self.dialect is Dialect.OPENMP

    @property
    def has_site(self) -> bool:
        """Whether host code executes it."""
        return not self.is_device_code and self.construct not in DECLARATIVE

    @property
    def opens_scope(self) -> bool:
        """Whether the constructs within it can see its data clauses."""
        return self.construct in (Construct.DATA, Construct.DECLARE)

    @property
    def is_compute(self) -> bool:
        return self.construct in COMPUTE_CONSTRUCTS

    def find(self, word: Word) -> Clause | None:
        return next((clause for clause in self.clauses if clause.word is word), None)

    def privatized(self) -> Iterator[DataReference]:
        for clause in self.clauses:
            if clause.word in PRIVATIZING_CLAUSES:
                yield from clause.references

    def loop_values(self) -> Iterator[HostText]:
        """The arguments that shape a loop, which front ends lower with the region."""
        for clause in self.clauses:
            if clause.word in LOOP_SHAPING_CLAUSES:
                yield from (value for value in clause.values if value.text != "*")

    def host_operands(self) -> Iterator[DataReference | HostText]:
        """What the host stub evaluates and passes, in order: for a reference, its base, then its bounds.

        Only a compute construct passes its `if`; the stub of any other directive tests that itself.
        """
        for clause in self.clauses:
            if clause.word in LOOP_SHAPING_CLAUSES or clause.word in PRIVATIZING_CLAUSES:
                continue
            if clause.word is Word.IF and not self.is_compute:
                continue
            yield from clause.values
            for reference in clause.references:
                yield reference
                for subscript in reference.subscripts:
                    parts = (subscript.first, subscript.second, subscript.stride)
                    yield from (part for part in parts if part is not None)
