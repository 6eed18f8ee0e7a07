"""A fault in the user's terms: its place, its names and its indices."""

from ctypes import addressof, c_long
from dataclasses import dataclass
from functools import cached_property

from ...model.findings import Code, Finding, Related
from ...model.manifest import AccessPoint, UnitPlan
from ...model.span import NOWHERE, Language, Span
from ..data.mappings import Cause
from ..reporting.wording import subarray
from .history import Life
from .names import element_of, member_at, name_of, shares_a_part, stands_at
from .native import NO_POINT, Fault
from .shadow import Shadow

_TO_FORTRAN = str.maketrans("[].", "()%")
_LOWEST_CODE_ADDRESS = 1 << 20  # below it, a caller is the number of a piece of the runtime's work
_MOST_POINTS = 64


@dataclass(frozen=True)
class Subject:
    """A variable and the element in question."""

    variable: str
    element: str = ""
    mapped_as: str = ""  # the same place by the name that was mapped, if that is another

    def __str__(self) -> str:
        return f"`{self.element or self.variable}`" if self.variable else "data"


@dataclass(frozen=True)
class Scene:
    shadow: Shadow
    fault: Fault

    @cached_property
    def unit(self) -> UnitPlan | None:
        return self.shadow.launch.unit if self.shadow.launch else None

    @cached_property
    def is_fortran(self) -> bool:
        if self.unit is not None:
            return self.unit.language is Language.FORTRAN
        return self.span.file.rpartition(".")[2].lower().startswith("f")

    @cached_property
    def span(self) -> Span:
        if self.fault.point != NO_POINT and (span := self.point(self.fault.point).span).line:
            return span
        if self.fault.caller < _LOWEST_CODE_ADDRESS:
            return self.shadow.queues.current.span
        span = self.shadow.watch.locate(self.fault.caller)
        return span if span.line else self.shadow.watch.locate()

    @property
    def actor(self) -> str:
        if self.fault.point != NO_POINT:
            return "the kernel"
        what = self.shadow.queues.current.what
        if self.fault.caller >= _LOWEST_CODE_ADDRESS:
            return "the host"
        return "the kernel's launch" if what == "kernel" else f"`{what}`"

    def point(self, number: int) -> AccessPoint:
        assert self.unit is not None
        return self.unit.accesses[number]

    def in_kernel(self, life: Life | None = None) -> Subject:
        """What the faulting access point names, or failing that the mapping."""
        point = self.point(self.fault.point)
        count = point.element.count("{}")
        element = point.element.format(*self.fault.words) if 0 < count <= len(self.fault.words) else ""
        subject = Subject(self._spelled(point.variable), self._spelled(element))
        if life is None:
            return subject
        host = life.mapping.to_host(self.fault.address)
        if not point.element:
            subject = Subject(subject.variable, element_of(life, life.views.get(subject.variable), host))
        if subject.variable and any(shares_a_part(subject.variable, name) for name in life.views):
            return subject
        mapped = self.on_host(life, host)
        if not subject.variable or shares_a_part(subject.variable, mapped.variable):
            return subject if subject.variable else mapped
        return Subject(subject.variable, subject.element, mapped.element or mapped.variable)

    def _spelled(self, path: str) -> str:
        return path.replace("->", ".").translate(_TO_FORTRAN) if self.is_fortran else path

    def on_host(self, life: Life, host: int) -> Subject:
        name, data = name_of(life, self.span, host)
        element, members = element_of(life, data, host), member_at(data, host)[0]
        if not members or data is None:
            return Subject(name, element)
        path = self._spelled("." + ".".join(members))
        if data.is_c_pointer and life.mapping.size == data.element_size and life.mapping.host == data.address:
            return Subject(f"{name}->{path[1:]}".removeprefix("this->"))
        return Subject(name + path, element and element + path)

    def finding(
        self, code: Code, subject: Subject, message: str, help: str, *related: Related | None
    ) -> Finding:
        events = dict.fromkeys(event for event in related if event and event.span.line)
        notes = (f"{subject} lies in `{subject.mapped_as}`",) if subject.mapped_as else ()
        return Finding(
            code, message, self.span, subject.variable, subject.element, help, tuple(events), notes
        )

    def is_the_regions(self, name: str) -> bool:
        """Whether the running construct knows a variable by this name, which a routine's may not be."""
        launch = self.shadow.launch
        return launch is not None and any(name == bound.parameter.name for bound in launch.bindings)

    def directive(self, text: str) -> str:
        return f"`{'!$acc' if self.is_fortran else '#pragma acc'} {text}`"

    def clause_text(self, life: Life) -> str:
        """How a clause would name all that is mapped."""
        name, data = name_of(life, self.span)
        mapping, item = life.mapping, life.mapping.cause.item
        if item and not item.implicit and item.name == name:
            return item.text
        is_whole = data and data.is_fortran and data.address == mapping.host
        return (
            name
            if is_whole or not data
            else subarray(data, mapping.host, mapping.size).removeprefix("this->")
        )

    def host_write(self, return_address: int, message: str) -> Related | None:
        if 0 < return_address < _LOWEST_CODE_ADDRESS:
            return Related(self.shadow.queues.works[return_address].span, message)
        return Related(self.shadow.watch.locate(return_address) if return_address else NOWHERE, message)

    def as_kernel_wrote(self, subject: Subject, writer: int) -> Subject:
        """A member that was mapped inside its class is better known with the object that the line names."""
        path = "" if writer == NO_POINT else self._spelled(self._writer(writer).variable)
        owner = path.removesuffix(subject.variable)
        if (
            owner == path
            or not owner.endswith((".", "->", "%"))
            or not stands_at(owner.rstrip(".->%"), self.span)
        ):
            return subject
        return Subject(path, subject.element and owner + subject.element)

    def _writer(self, writer: int) -> AccessPoint:
        """`writer` packs the number of a unit and that of an access point."""
        return self.shadow.unit(writer >> 32).accesses[writer & 0xFFFFFFFF]

    def kernel_write(self, writer: int, message: str) -> Related | None:
        return None if writer == NO_POINT else Related(self._writer(writer).span, message)

    def points_on_block(self, *, writes: bool) -> list[int]:
        """The access points of the running kernel that have read, or written, the block of the fault."""
        numbers = (c_long * _MOST_POINTS)()
        count = self.shadow.native.points_on(self.fault.address, writes, addressof(numbers), _MOST_POINTS)
        return sorted(numbers[:count])


def because_of(cause: Cause | None, message: str) -> Related | None:
    """`{action}` in the message stands for the clause or routine."""
    if cause is None:
        return None
    action = {"device": "update device", "host": "update self"}.get(cause.action, cause.action)
    return Related(cause.place, message.format(action=f"`{action}`"))
