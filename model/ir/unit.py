"""A translated source file. A unit does not depend on the profile, the device or the checks."""

from enum import StrEnum
from pathlib import Path
from typing import Literal

from ..directives.parsed import Directive
from ..directives.words import Dialect, Lifetime
from ..frozen import frozen
from ..reports.findings import Finding
from ..span import Language, Span
from .expressions import Variable
from .operands import Operand
from .statements import Annotation, Body
from .types import Type

# Which other names a variable's data may have. A pointer may lead to any target; "anything" needs none.
Aliasing = Literal["unique", "target", "pointer", "anything"]


class SourceForm(StrEnum):
    FIXED = "fixed"
    FREE = "free"


@frozen
class SourceOptions:
    """How to read a source file."""

    compiler: tuple[str, ...]  # the host compiler for its language, used to preprocess
    flags: tuple[str, ...] = ()  # GNU flags, as the host compiler will get them, without `-D`, `-U` and `-I`
    macros: tuple[str, ...] = ()  # `-DNAME=VALUE` and `-UNAME`, in order
    include_folders: tuple[Path, ...] = ()  # also searched for module summaries
    module_folder: Path = Path()  # where module summaries are written
    form: SourceForm | None = None  # None follows the suffix
    preprocess: bool | None = None  # None follows the suffix
    dialects: frozenset[Dialect] = frozenset({Dialect.OPENACC})  # whose directives run on the device
    prefers_openmp: bool = False  # a file that offloads with OpenMP is not read for OpenACC
    vendor_flags: tuple[str, ...] = ()  # those that change what the source means, and that GCC lacks
    gcc_release: int = 0


@frozen
class Capture:
    """A host variable that a region uses; the site's operand number `operand` passes it.

    By the operand's form, the variable's type is: OBJECT, the object's; a C POINTER, the pointer's;
    a C ARRAY, the array's; any Fortran array, a `Descriptor` (or, at constant shape, an `Array`);
    a scalar Fortran POINTER or ALLOCATABLE, and an optional scalar, the target's. The address of an
    absent or unallocated one is null.
    """

    variable: Variable
    operand: int
    aliasing: Aliasing | None = None  # None follows C: any object is a target, and pointers may meet


@frozen
class Region:
    """The device code of a compute construct. A combined construct's `Loop` bears the same annotation."""

    annotation: Annotation
    body: Body
    captures: tuple[Capture, ...]  # every free variable of `annotation` and `body`
    # Once threads are lowered: the captures that it has given copies, and whether it asks where it runs.
    privatized: frozenset[Variable] = frozenset()
    asks_position: bool = False


@frozen
class Site:
    """A directive that host code executes."""

    number: int
    directive: Directive
    procedure: str  # as vendor messages print it
    procedure_line: int
    operands: tuple[Operand, ...]  # one for each of `directive.host_operands()`, then the captures
    end: Span | None = None  # where a construct ends
    enclosing: tuple[
        int, ...
    ] = ()  # the `data` and `declare` sites in whose scope it stands, outermost first
    region: Region | None = None
    lifetime: Lifetime = Lifetime.SCOPE  # of a `declare`
    dummies: tuple[str, ...] = ()  # the procedure's array dummies in order, for the model of its stack frame
    instance: str = ""  # tells apart the instantiations of one C++ template


@frozen
class Extension:
    """A Fortran type that extends another. A tag is the number that stands for a type at run time."""

    tag: int
    ancestors: tuple[int, ...]
    bindings: tuple[tuple[str, str], ...]  # the link name behind each binding that it inherits or overrides


@frozen
class Dispatch:
    """The routine hands its other arguments to the procedure that its first, a tag, chooses.

    Its own body runs if there is none. Tag 0 is an unknown type.
    """

    declared: int
    binding: str
    targets: tuple[tuple[int, str], ...]  # tags and link names; linking adds those of other files


@frozen
class Routine:
    """A procedure that device code may call. Free variables of its body have a `link_name`."""

    name: str
    link_name: str  # unique in the program; definitions that share one are interchangeable
    parameters: tuple[Variable, ...]
    result: Type
    body: Body
    span: Span
    directive: Directive | None = None  # None where the user wrote no `routine` directive
    needs_directive: bool = True  # False for what any compiler inlines: lambdas, statement functions, helpers
    gang_dimension: int = 1
    findings: tuple[Finding, ...] = ()  # why it could not be lowered; reported if a kernel reaches it
    dispatch: Dispatch | None = None
    is_weak: bool = False  # another definition takes its place


@frozen
class Unit:
    identity: int  # below 2**63, from the path and the text; stubs pass it with the site's number
    path: str
    language: Language
    sites: tuple[Site, ...] = ()
    routines: tuple[Routine, ...] = ()
    # External `void (void)` functions that execute the `declare` sites of static data, once per device.
    initializers: tuple[str, ...] = ()
    findings: tuple[Finding, ...] = ()  # `nonportable` ones become errors under a strict profile
    extensions: tuple[Extension, ...] = ()
    refusals: tuple[Finding, ...] = ()  # that its device code may raise; see `refusal_status`
    needs_unified_memory: bool = False  # `requires unified_shared_memory`
    puns_types: bool = False  # it has a type that is `may_alias`


@frozen
class Translation:
    """A front end's result. The driver compiles `host_text` and stores `unit` in the object file."""

    unit: Unit
    host_text: bytes  # preprocessed, with line markers that keep the user's lines
    host_suffix: str  # tells the host compiler what it is reading
    host_flags: tuple[str, ...] = ()
    inputs: tuple[Path, ...] = ()  # every file read: the source, includes and module summaries
    summaries: tuple[Path, ...] = ()  # the module summaries written
    names: bytes = b""  # those on each line, from `pack_names`
