"""How a library's routines are described: their parameters, what they read and write, and their work.

Expressions and bodies are C, with the helpers of `native/calls.h` and `native/shapes.h`. In a family of
routines, `T` is the type of the elements, `R` that of their real parts, and `TYPE` and `REAL_TYPE` are their
`cudaDataType`s.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from ...model.frozen import frozen

DESCRIPTOR = "const FortranDescriptor *"  # the type of a parameter that the body looks into itself
TYPES = {"S": "float", "D": "double", "C": "cuComplex", "Z": "cuDoubleComplex"}
_DATA_TYPES = {"S": "CUDA_R_32F", "D": "CUDA_R_64F", "C": "CUDA_C_32F", "Z": "CUDA_C_64F"}
_REAL_PARTS = {"S": "S", "D": "D", "C": "S", "Z": "D"}


@frozen
class Effect:
    """What a routine does with the memory behind a parameter, on the stream of its handle."""

    mode: str  # an expression of `Operand`'s flags
    shape: str
    type: str  # of the parameter, unless that is spelled out
    element_size: str = ""  # if the type does not tell

    @property
    def is_scalar(self) -> bool:
        return self.mode == SCALAR.mode

    def sized(self, element_size: str) -> "Effect":
        return replace(self, element_size=element_size)

    def or_null(self) -> "Effect":
        return replace(self, mode=f"{self.mode} | MAY_BE_NULL")

    def strided(self, stride: str, count: str) -> "Effect":
        return replace(self, shape=f"repeated({self.shape}, {stride}, {count})")

    def in_parts(self, stride: str, count: str, when: str = "") -> "Effect":
        """Strided, where each repetition's results depend on that repetition alone."""
        flag = f"({when} ? IN_PARTS : 0)" if when else "IN_PARTS"
        return replace(self.strided(stride, count), mode=f"{self.mode} | {flag}")

    def behind_pointers(self, count: str) -> "Effect":
        """The parameter is an array, on the device, of pointers to such data."""
        return Effect(f"{self.mode} | POINTERS", f"repeated({self.shape}, 0, {count})", f"{self.type}const *")


def reads(shape: str, when: str = "") -> Effect:
    return Effect(f"({when} ? READS : 0)" if when else "READS", shape, "const T *")


def writes(shape: str, when: str = "") -> Effect:
    return Effect(f"({when} ? WRITES : 0)" if when else "WRITES", shape, "T *")


def updates(shape: str, reads_when: str = "") -> Effect:
    return Effect(f"{reads(shape, reads_when).mode} | WRITES", shape, "T *")


# These lie on the side that the handle's pointer mode names.
SCALAR = Effect("READS | BY_POINTER_MODE", "elements(1)", "const T *")
RESULT = Effect("WRITES | BY_POINTER_MODE", "elements(1)", "T *")


@frozen
class Parameter:
    type: str
    name: str
    effect: Effect | None = None

    def __str__(self) -> str:
        return f"{self.type} {self.name}".replace("* ", "*")


@frozen
class Routine:
    name: str
    parameters: tuple[Parameter, ...]
    body: str
    checks: tuple[str, ...] = ()  # each gives a `CallFlaw`, for which the call is refused
    result: str = ""  # if it is not the library's status
    header: str | None = ""  # if it is not the library's first; None where C lacks it
    fortran: tuple[tuple[str, str], ...] | None = None  # modules and names, if it is not in all under its own
    is_real: bool = True  # NVIDIA's library has it; else the body runs on a GPU too
    by_address: frozenset[str] = frozenset()  # Fortran passes these with no descriptor, as to any old routine

    @property
    def plain_name(self) -> str:
        return self.name.removesuffix("_v2")


@frozen
class Handle:
    tag: str  # of the struct that the header points to; empty for an integer
    struct: str  # what lies behind it on the emulated device
    fortran: str  # the derived type


@dataclass(slots=True)
class Library:
    name: str
    title: str
    headers: tuple[str, ...]
    modules: tuple[str, ...]
    files: tuple[str, ...]  # of NVIDIA's, the newest first
    sources: tuple[str, ...]  # in `native`; the first has a header
    status: str  # the enum that routines return
    refusals: tuple[str, str]  # its values for a bad argument, and for a bad handle
    enums: Mapping[str, Mapping[str, int]]
    handles: Mapping[str, Handle]
    usual_types: Mapping[str, str]  # by parameter
    builds_on: "Library | None" = None  # whose types it uses
    declarations: str = ""  # further C for the header
    fortran_declarations: Sequence[str] = ()
    has_pointer_mode: bool = False
    routines: list[Routine] = field(default_factory=list)

    def add(
        self,
        name: str,
        parameters: str,
        body: str = "",
        *checks: str,
        letters: str = "SDCZ",
        **effects: Effect,
    ) -> list[Routine]:
        """A `?` in the name stands for each of the letters, and one in the body for it in lower case."""
        made = list(self.describe(name, parameters, body, *checks, letters=letters, **effects))
        self.routines += made
        return made

    def describe(
        self,
        name: str,
        parameters: str,
        body: str = "",
        *checks: str,
        letters: str = "SDCZ",
        **effects: Effect,
    ) -> Iterator[Routine]:
        listed = [self._parameter(text.strip(), effects) for text in parameters.split(",") if text]
        assert effects.keys() <= {each.name for each in listed}, name
        routine = Routine(name, tuple(listed), body, checks)
        return (_in_precision(routine, each) for each in letters) if "?" in name else iter([routine])

    def add_with(self, name: str, parameters: str, body: str, **fields: Any) -> None:
        """With other values for fields of `Routine`."""
        self.routines += [replace(each, **fields) for each in self.describe(name, parameters, body)]

    def add_handle(self, type: str, create: str, destroy: str, name: str = "handle") -> None:
        self.add(create, f"{type} *{name}", f"CREATE({name}, {self.handles[type].struct});")
        self.add(destroy, f"{type} {name}", f"destroy_object({name});")

    def add_setting(self, setter: str, getter: str, type: str, name: str) -> None:
        self.add(setter, f"handle, {type} {name}", f"handle->object.{name} = {name};")
        self.add(getter, f"handle, {type} *{name}", f"*{name} = handle->object.{name};")

    def enum(self, type: str) -> Mapping[str, int]:
        return self.enums.get(type) or (self.builds_on.enum(type) if self.builds_on else {})

    def _parameter(self, text: str, effects: Mapping[str, Effect]) -> Parameter:
        type, name = re.sub(r"\s*\w+$", "", text), re.findall(r"\w+", text)[-1]
        effect = effects.get(name)
        return Parameter(type or (effect.type if effect else self.usual_types[name]), name, effect)


def numbered(prefix: str, members: str) -> dict[str, int]:
    """Counts from 0, and goes on from each `NAME=value`."""
    values, value = {}, -1
    for member in members.split():
        name, _, given = member.partition("=")
        values[prefix + name] = value = int(given, 0) if given else value + 1
    return values


def typed(**names: str) -> dict[str, str]:
    """From the names of each type to the type of each name."""
    return {name: type for type, listed in names.items() for name in listed.split()}


def _in_precision(routine: Routine, letter: str) -> Routine:
    real = _REAL_PARTS[letter]
    words = {
        "T": TYPES[letter],
        "R": TYPES[real],
        "TYPE": _DATA_TYPES[letter],
        "REAL_TYPE": _DATA_TYPES[real],
    }

    def filled(text: str) -> str:
        text = re.sub(r"\b(T|R|TYPE|REAL_TYPE)\b", lambda word: words[word[0]], text)
        return re.sub(r"\?(?=[a-z])", letter.lower(), text)

    parameters = (
        Parameter(
            filled(each.type), each.name, each.effect and replace(each.effect, mode=filled(each.effect.mode))
        )
        for each in routine.parameters
    )
    return replace(
        routine,
        name=routine.name.replace("?", letter),
        parameters=tuple(parameters),
        body=filled(routine.body),
    )
