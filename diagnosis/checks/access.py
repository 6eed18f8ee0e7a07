"""A faulty access in the user's terms: its place, who made it, and its names and indices."""

import re
from dataclasses import replace

from ...model.frozen import frozen
from ...model.native.check_facts import AccessRecord, Activity, HostRead, HostStore, KernelStore, WorkRecord
from ...model.native.constants import NO_INDEX
from ...model.native.records import CauseRecord, Occurrence
from ...model.plans.manifest import AccessPoint
from ...model.reports.findings import Code, Finding, Related, Severity
from ...model.reports.remedies import Advice, InsertDirective, Side
from ...model.span import Span
from ..program import Program
from ..wording import accessed, insert, spelled
from .history import MappingHistory, member_at, shares_a_part

_ACTORS = {
    Activity.KERNEL: "the kernel's launch",
    Activity.REMOVAL: "`removal`",
    Activity.UPLOAD: "`to-device`",
    Activity.DOWNLOAD: "`to-host`",
}


@frozen
class Subject:
    """A variable and the element in question."""

    variable: str
    element: str = ""
    mapped_as: str = ""  # the same place by the name that was mapped, if that is another

    def __str__(self) -> str:
        return f"`{self.element or self.variable}`" if self.variable else "data"


class Access:
    def __init__(self, program: Program, actor: str, span: Span, statement: Span, is_fortran: bool) -> None:
        self.program = program
        self.actor = actor
        self.span = span
        self.statement = statement  # the host's: for a kernel's access, its construct
        self.is_fortran = is_fortran
        self.use: Related | None = None  # if the access only copied the value
        self.is_unfollowed = False
        self.callers: tuple[Span, ...] = ()  # of host code, innermost first

    def finding(
        self, code: Code, subject: Subject, message: str, advice: Advice, *related: Related | None
    ) -> Finding:
        events = tuple(dict.fromkeys(event for event in (self.use, *related) if event and event.span.line))
        notes = (f"{subject} lies in `{subject.mapped_as}`",) if subject.mapped_as else ()
        finding = Finding(code, message, self.span, subject.variable, subject.element, "", events, notes)
        if self.is_unfollowed:
            doubt = (
                "this only copies the data, to where it cannot be followed: it is a fault if the copy is used"
            )
            finding = replace(finding, notes=(*notes, doubt)).rated(Severity.NOTE)
        return finding.advising(advice)

    def before(self, directive: str, span: Span | None = None) -> InsertDirective:
        return insert(directive, Side.BEFORE, span or self.statement, self.is_fortran)

    def where_named(self, history: MappingHistory) -> Span:
        """A directive must go where the data has a name that we know, which may be around a call."""
        places = (self.statement, *self.callers)
        return next(filter(history.is_named_at, places), self.statement)

    def update(self, history: MappingHistory, word: str, span: Span | None = None) -> InsertDirective:
        span = span or self.where_named(history)
        text = f"update {word}({history.clause_text(span)})"
        return insert(text, Side.BEFORE, span, self.program.sources.is_fortran(span))

    def names(self, history: MappingHistory, store: HostStore) -> bool:
        return history.is_named_at(self._place_of(store))

    def sending(self, history: MappingHistory, store: HostStore | None) -> tuple[str | InsertDirective, ...]:
        if not store or not self.names(history, store):
            update = self.update(history, "device", self.statement)
            return "add ", update, f" before line {self.statement.line}, after the host's change"
        span = self._place_of(store)
        text = f"update device({history.clause_text(span)})"
        update = insert(text, Side.AFTER, span, self.program.sources.is_fortran(span))
        return "add ", update, " after the host's change"

    def after(self, directive: str, store: HostStore | None) -> InsertDirective:
        """Unless that store knows the variable by this name, before this access, which is later still."""
        span = self._place_of(store) if store else None
        root = re.findall(r"\((\w+)", directive)[0]
        if span and self.program.sources.stands_at(root, span):
            return insert(directive, Side.AFTER, span, self.is_fortran)
        return self.before(directive)

    def on_host(self, history: MappingHistory, host: int) -> Subject:
        (name, data), mapping = history.name(self._naming(history), host), history.mapping
        element, members = history.element(data, host), member_at(data, host)[0]
        if not members or data is None:
            return Subject(name, element)
        path = spelled("." + ".".join(members), self.is_fortran)
        if data.is_c_pointer and mapping.size == data.element_size and mapping.host == data.address:
            return Subject(f"{name}->{path[1:]}".removeprefix("this->"))
        return Subject(name + path, element and element + path)

    def _naming(self, history: MappingHistory) -> Span:
        return self.span if history.is_named_at(self.span) or not self.callers else self.where_named(history)

    def as_kernel_wrote(self, subject: Subject, store: KernelStore | None) -> Subject:
        """A member that was mapped inside its class is better known with the object that the line names."""
        if store is None or store.call:
            return subject
        path = spelled(self.program.access(store.unit, store.point).variable, self.is_fortran)
        owner = path.removesuffix(subject.variable)
        is_member = owner != path and owner.endswith((".", "->", "%"))
        if not is_member or not self.program.sources.stands_at(owner.rstrip(".->%"), self.span):
            return subject
        return Subject(path, subject.element and owner + subject.element)

    def host_wrote(self, store: HostStore | None, message: str) -> Related | None:
        return Related(self._place_of(store), message) if store else None

    def kernel_wrote(self, store: KernelStore | None) -> Related | None:
        if store is None:
            return None
        if store.call:
            return Related(self.program.span(store.call), f"{writer(store)} wrote it here")
        return Related(self.program.access(store.unit, store.point).span, "a kernel wrote it here")

    def _place_of(self, store: HostStore) -> Span:
        if store.work:
            return self.program.span(store.work.cause)
        return self.program.stacks.place(store.return_address)


def host_access(occurrence: Occurrence, work: WorkRecord | None, program: Program) -> Access:
    """By a directive or a call, or else by host code."""
    if work:
        actor, span = _ACTORS.get(work.activity, f"`{work.cause.action}`"), program.span(work.cause)
    else:
        actor, span = "the host", program.stacks.place(*occurrence.stack)
    is_directive = work is not None and work.cause.unit != 0
    is_fortran = (
        program.is_fortran(work.cause.unit) if work and is_directive else program.sources.is_fortran(span)
    )
    access = Access(program, actor, span, span, is_fortran)
    access.callers = tuple(frame.span for frame in program.stacks.frames(occurrence.stack)[1:])
    return access


def host_read(occurrence: Occurrence, read: HostRead, program: Program) -> Access:
    access, use = host_access(occurrence, read.reader, program), program.stacks.place(*read.use)
    if use.line and (use.file, use.line) != (access.span.file, access.span.line):
        access.use = Related(use, "that only copies it; the copy is used here", is_effect=True)
    access.is_unfollowed = read.is_unfollowed
    return access


class KernelAccess(Access):
    def __init__(self, record: AccessRecord, program: Program) -> None:
        self.kernel = program.kernel(record.kernel)
        self.number = record.point
        self._subscripts = record.subscripts
        construct = self.kernel.site.span
        span = self.point(record.point).span
        is_fortran = program.is_fortran(record.kernel.unit)
        super().__init__(program, "the kernel", span if span.line else construct, construct, is_fortran)

    def point(self, number: int) -> AccessPoint:
        assert number != NO_INDEX
        return self.kernel.unit.accesses[number]

    def subject(self, history: MappingHistory | None = None, host: int = 0) -> Subject:
        """What the access point names, or failing that the mapping."""
        point = self.point(self.number)
        subject = Subject(*accessed(point, self._subscripts, self.is_fortran))
        if history is None:
            return subject
        if not point.element:
            subject = Subject(subject.variable, history.element(history.views.get(subject.variable), host))
        if subject.variable and any(shares_a_part(subject.variable, name) for name in history.views):
            return subject
        mapped = self.on_host(history, host)
        if not subject.variable or shares_a_part(subject.variable, mapped.variable):
            return subject if subject.variable else mapped
        return Subject(subject.variable, subject.element, mapped.element or mapped.variable)

    def subject_on_device(self, history: MappingHistory | None, address: int) -> Subject:
        return self.subject(history, history.mapping.to_host(address) if history else 0)


class CallAccess(Access):
    """By a library's routine, on the device."""

    def __init__(self, call: CauseRecord, program: Program) -> None:
        span = program.span(call)
        self._argument = program.argument(call)
        super().__init__(program, f"`{call.action}`", span, span, program.sources.is_fortran(span))

    def subject(self, history: MappingHistory | None = None, host: int = 0) -> Subject:
        mapped = self.on_host(history, host) if history else Subject("")
        return mapped if mapped.variable else Subject(self._argument)

    def subject_on_device(self, history: MappingHistory | None, address: int) -> Subject:
        return self.subject(history, history.mapping.to_host(address) if history else 0)


def device_access(record: AccessRecord, program: Program) -> KernelAccess | CallAccess:
    return CallAccess(record.call, program) if record.call else KernelAccess(record, program)


def writer(store: KernelStore | None) -> str:
    return f"`{store.call.action}`" if store and store.call else "a kernel"
