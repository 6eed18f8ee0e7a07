"""A read of memory that nothing wrote: after `create`, `copyout` or `private`, or after a copy home."""

from dataclasses import replace

from ...model.directives.words import Construct, Word
from ...model.native.check_facts import (
    UninitializedCopyRead,
    UninitializedDeviceRead,
    UninitializedHostRead,
    UninitializedPrivateRead,
    UnwrittenLoad,
)
from ...model.reports.findings import Code, Finding, Related
from ...model.reports.remedies import AddClause, Advice, ChangeClause
from ..program import Program
from ..wording import allocated_here, because_of, mapped_here, quoted
from .access import Access, KernelAccess, Subject, device_access, host_read
from .history import MappingHistory, history_of
from .stale import reversal, widening

_SENDING = {"create": "copyin", "copyout": "copy", "acc_create": "acc_copyin"}


def device_read(fact: UninitializedDeviceRead, program: Program) -> Finding:
    return _load(fact.load, program)


def copy_read(fact: UninitializedCopyRead, program: Program) -> Finding:
    """It is told of where the value was loaded."""
    history = MappingHistory(fact.history, program)
    access: Access
    if fact.access:
        access = device_access(fact.access, program)
        subject = access.subject(history, fact.read.address)
    else:
        access = host_read(fact.occurrence, fact.read, program)
        subject = access.on_host(history, fact.read.address)
    if fact.origin.is_spoiled:
        return _spoiled(access, subject, device_access(fact.origin.access, program))
    origin = _load(fact.origin, program)
    use = Related(access.span, f"{access.actor} uses a copy of such a value, {subject}, here", is_effect=True)
    return replace(origin, related=(*origin.related, use))


def _spoiled(access: Access, subject: Subject, call: Access) -> Finding:
    return access.finding(
        Code.UNINITIALIZED_READ,
        subject,
        f"{access.actor} reads {subject}, whose values were lost in {call.actor}",
        f"give the call on line {call.span.line} a copy of its input, or work the input out again",
        Related(call.span, "a complex-to-real transform overwrites its input"),
    )


def _load(load: UnwrittenLoad, program: Program) -> Finding:
    access, history = device_access(load.access, program), history_of(load.history, program)
    subject = access.subject_on_device(history, load.device_address)
    if not subject.variable and load.allocation:
        subject = Subject(program.allocation(load.allocation).cause.receiver)
    message = f"{access.actor} reads {subject}, which nothing has written on the device"
    if history is None:
        help = "write it in a kernel first, or fill it with `acc_memcpy_to_device`"
        allocated = allocated_here(program.allocation(load.allocation)) if load.allocation else None
        return access.finding(Code.UNINITIALIZED_READ, subject, message, help, allocated)
    if load.was_sent_fresh:
        cause = history.mapping.cause
        return access.finding(
            Code.UNINITIALIZED_READ,
            subject,
            f"{access.actor} reads {subject}, which neither the host nor a kernel has written",
            f"give {quoted(cause)} its first values before line {cause.span.line}, or in a kernel",
            because_of(history.upload, "{action} sent memory that had no values yet"),
        )
    source = history_of(load.source, program)
    short = history.fell_short(history.mapping.to_host(load.device_address), to_host=False)
    advice = _keeping(access, source) if source else _sending(access, history, load.host_store is not None)
    if load.is_fresh and not (source or load.host_store or history.upload or history.skipped_upload):
        advice = (
            f"write all of {quoted(history.mapping.cause)} that is used first: the host has no values either"
        )
    download = source.download if source else None if history.upload else history.download
    return access.finding(
        Code.UNINITIALIZED_READ,
        subject,
        message,
        widening(history, short) if short and not source else advice,
        mapped_here(history.mapping),
        history.not_sent(),
        access.host_wrote(load.host_store, "the host wrote its own copy here"),
        because_of(download, "{action} overwrote the host's copy with unwritten bytes here"),
    )


def _sending(access: Access, history: MappingHistory, host_wrote: bool) -> Advice:
    cause = history.mapping.cause
    is_declared = cause.site is not None and cause.site.construct is Construct.DECLARE
    if cause.action not in _SENDING or host_wrote or history.upload or history.skipped_upload or is_declared:
        return (
            *reversal(None if history.upload else history.download, Word.HOST, "device"),
            "send the host's values with ",
            access.update(history, "device", access.statement),
            " before the region",
        )
    clause = ChangeClause(cause.place, f"{_SENDING[cause.action]}({history.text_in(cause)})")
    return "use ", clause, f" on line {cause.span.line}, or write it on the device first"


def _keeping(access: Access, history: MappingHistory) -> Advice:
    cause, otherwise = history.mapping.cause, "copy back only what the kernels write"
    if cause.action not in _SENDING:
        return otherwise
    clause = ChangeClause(cause.place, f"{_SENDING[cause.action]}({history.text_in(cause)})")
    return "use ", clause, f" on line {cause.span.line} to keep the host's values, or {otherwise}"


def private_read(fact: UninitializedPrivateRead, program: Program) -> Finding:
    access = KernelAccess(fact.access, program)
    subject, declaration = access.subject(), access.point(fact.declaration)
    name = declaration.variable or subject.variable
    clause = AddClause(access.statement, f"firstprivate({name})")
    return access.finding(
        Code.UNINITIALIZED_READ,
        subject,
        f"the kernel reads {subject} before its private copy has been given a value",
        ("assign it first, or use ", clause, " or a `reduction` to start from the host's value"),
        Related(declaration.span, f"each copy of `{name}` starts without a value"),
    )


def read_on_host(fact: UninitializedHostRead, program: Program) -> Finding:
    access, history = (
        host_read(fact.occurrence, fact.read, program),
        MappingHistory(fact.history, program),
    )
    subject = access.on_host(history, fact.read.address)
    return access.finding(
        Code.UNINITIALIZED_READ,
        subject,
        f"{access.actor} reads {subject}, which was overwritten with device memory that nothing wrote",
        _keeping(access, history),
        mapped_here(history.mapping),
        because_of(history.download, "{action} copied the unwritten bytes to the host"),
    )
