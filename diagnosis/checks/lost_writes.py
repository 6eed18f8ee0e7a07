"""A region writes a scalar in vain, as it has only a private copy, and later code reads it."""

from ...model.directives.words import Dialect, reduction_clause
from ...model.native.check_facts import LostScalarWrite, RegionFault
from ...model.plans.manifest import LostWrite, SitePlan
from ...model.reports.findings import Code, Finding, Related
from ...model.reports.remedies import AddClause, Advice, ChangeClause
from ..program import Program
from .access import KernelAccess, host_read


def lost_scalar_write(fact: LostScalarWrite, program: Program) -> Finding:
    access = (
        KernelAccess(fact.access, program) if fact.access else host_read(fact.occurrence, fact.read, program)
    )
    name, site = fact.name, program.units[fact.unit].sites[fact.site]
    write = site.lost_writes[fact.write]
    private = (
        Related(write.clause, "a private copy ends with its loop or region")
        if write.clause
        else Related(site.span, f"`{name}` is in no clause here, which makes a scalar firstprivate")
    )
    return Finding(
        Code.LOST_SCALAR_WRITE,
        f"the region writes its own copy of `{name}`, so nothing after it sees the value",
        write.span,
        name,
        related=(
            private,
            Related(access.span, f"{access.actor} reads the old value here"),
            *filter(None, [access.use]),
        ),
    ).advising(_keeping(fact, site, write, program.is_fortran(fact.unit)))


def _keeping(fact: LostScalarWrite, site: SitePlan, write: LostWrite, is_fortran: bool) -> Advice:
    name, where = fact.name, f" to the directive on line {site.span.line}"
    if write.is_scratch and write.is_parallel and site.dialect is Dialect.OPENMP:
        return f"to keep the last iteration's value, use `lastprivate({name})` on the loop"
    if write.is_scratch and write.is_parallel:
        return f"no clause keeps a last iteration's value: work `{name}` out again after the loop"
    if write.clause:
        is_reduced = write.is_parallel and write.operator
        clause = reduction_clause(write.operator, name, is_fortran) if is_reduced else f"copy({name})"
        return "use ", ChangeClause(write.clause, clause), f" on line {write.clause.line}"
    if write.is_parallel and write.operator:
        return "add ", AddClause(site.span, reduction_clause(write.operator, name, is_fortran)), where
    shared = AddClause(site.span, f"{'present' if fact.is_present else 'copy'}({name})")
    if write.is_parallel:
        return "add ", shared, f"{where} if one iteration sets `{name}`, or a `reduction` if several do"
    return "add ", shared, where


def region_fault(fact: RegionFault, program: Program) -> Finding:
    site = program.units[fact.unit].sites[fact.site]
    return (*site.faults, *site.carries)[fact.position]
