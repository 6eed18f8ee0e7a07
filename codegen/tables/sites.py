"""One unit's directives and kernels as tables."""

from collections.abc import Iterator
from itertools import count

from ...model.directives.words import Word
from ...model.ir.operands import Form, HostVariable, Operand
from ...model.native.constants import NO_INDEX
from ...model.native.plans import (
    CompactPlan,
    ComponentPlan,
    DirectivePlan,
    ItemPlan,
    Latitude,
    LaunchPlan,
    LostWritePlan,
    Modifier,
    OrderedVariable,
    OrderingPlan,
    ParameterPlan,
    PlacePlan,
    RangePlan,
    RepetitionPlan,
    UnwrittenMember,
)
from ...model.plans.manifest import DataItem, KernelPlan, Ordering, Parameter, SitePlan
from ...model.reports.findings import Code
from ...model.reports.printable import printable_name
from ...model.span import Span
from .formulas import formula_plan, optional_plan
from .variables import VariableTables

_MODIFIERS = {
    "always": Modifier.ALWAYS_IN | Modifier.ALWAYS_OUT,
    "alwaysin": Modifier.ALWAYS_IN,
    "alwaysout": Modifier.ALWAYS_OUT,
    "zero": Modifier.ZERO,
    "present": Modifier.PRESENT,
    "finalize": Modifier.FINALIZE,
    "pointee": Modifier.POINTEE,
}


def directive_plans(sites: dict[int, SitePlan], tables: VariableTables) -> tuple[DirectivePlan, ...]:
    kernel_numbers = count()
    return tuple(_directive(number, sites[number], tables, kernel_numbers) for number in sorted(sites))


def _directive(
    number: int, site: SitePlan, tables: VariableTables, kernel_numbers: Iterator[int]
) -> DirectivePlan:
    return DirectivePlan(
        number,
        site.construct,
        _place(site.span),
        _place(site.end) if site.end else None,
        site.procedure,
        site.procedure_line,
        operands=tuple(_variable(operand, tables) for operand in site.operands),
        items=tuple(_items(site, tables)),
        dialect=site.dialect,
        is_deferred=Word.NOWAIT in site.flags,
        if_present=Word.IF_PRESENT in site.flags,
        finalize=Word.FINALIZE in site.flags,
        compares_all=Word.ALL in site.flags,
        condition=formula_plan(site.condition),
        on_host=formula_plan(site.on_host),
        queue=optional_plan(site.queue),
        has_wait=site.waits is not None,
        waits=tuple(map(formula_plan, site.waits or ())),
        device_number=optional_plan(site.device_number),
        device_types=site.device_types,
        default_queue=optional_plan(site.default_queue),
        lifetime=site.lifetime,
        dummies=site.dummies,
        kernels=tuple(_launch(kernel, next(kernel_numbers)) for kernel in site.kernels),
        private_operands=site.private_operands,
        lost_writes=tuple(
            LostWritePlan(each.operand, each.is_conditional, each.is_scratch, each.is_unset)
            for each in site.lost_writes
        ),
        faults=tuple(finding.code is Code.RACE for finding in site.faults),
        ordering=_ordering(site.ordering) if site.ordering else None,
    )


def _place(span: Span) -> PlacePlan:
    return PlacePlan(printable_name(span.file), span.line)


def _variable(operand: Operand, tables: VariableTables) -> int:
    return tables.number(operand) if isinstance(operand, HostVariable) else NO_INDEX


def _items(site: SitePlan, tables: VariableTables) -> Iterator[ItemPlan]:
    groups: dict[Span, int] = {}
    parents = list(dict.fromkeys(("", *(item.parent for item in site.items))))
    with_sections = {item.name for item in site.items if item.ranges}
    for item in site.items:
        component = item.component
        yield ItemPlan(
            item.clause,
            item.operand,
            item.name,
            printable_name(item.text),
            _place(item.span),
            ranges=tuple(
                RangePlan(
                    optional_plan(each.first),
                    optional_plan(each.last),
                    formula_plan(each.stride),
                    each.is_index,
                )
                for each in item.ranges
            ),
            modifiers=_modifiers(item),
            is_implicit=item.implicit,
            is_exact=item.exact,
            component=ComponentPlan(component.offsets, _variable(component.member, tables))
            if component
            else None,
            block_group=groups.setdefault(item.span, len(groups) + 1) if _lies_in_block(item, site) else 0,
            has_section_too=item.name in with_sections,
            sibling_group=parents.index(item.parent),
        )


def _modifiers(item: DataItem) -> Modifier:
    modifiers = Modifier(0)
    for word in item.modifiers & _MODIFIERS.keys():
        modifiers |= _MODIFIERS[word]
    return modifiers


def _lies_in_block(item: DataItem, site: SitePlan) -> bool:
    """The target of a pointer in a COMMON block lies elsewhere."""
    variable = site.operands[item.operand]
    is_member = isinstance(variable, HostVariable) and variable.block and variable.form is not Form.POINTER
    return bool(is_member) and not item.component


def _launch(kernel: KernelPlan, number: int) -> LaunchPlan:
    geometry, assumptions = kernel.geometry, kernel.assumptions
    return LaunchPlan(
        number,
        kernel.name,
        kernel.finisher,
        _place(kernel.span),
        tuple(map(_parameter, kernel.parameters)),
        kernel.argument_size,
        gangs=tuple(map(formula_plan, geometry.gangs)),
        workers=formula_plan(geometry.workers),
        vector_length=formula_plan(geometry.vector_length),
        trips=optional_plan(geometry.trips),
        trips_span_workers=geometry.trips_span_workers,
        trips_span_lanes=geometry.trips_span_lanes,
        most_gangs=geometry.most_gangs,
        lanes_synchronize=geometry.lanes_synchronize,
        narrow_work=formula_plan(geometry.narrow_work),
        compact=tuple(CompactPlan(*each) for each in assumptions.compact),
        only_read=assumptions.only_read,
        written=assumptions.written,
        guard=formula_plan(kernel.guard),
        repetitions=tuple(
            RepetitionPlan(each.number, formula_plan(each.count)) for each in kernel.repetitions
        ),
    )


def _parameter(parameter: Parameter) -> ParameterPlan:
    block, _, offset = parameter.link_name.partition("+")  # a member of a COMMON block is `block+offset`
    return ParameterPlan(
        parameter.name,
        parameter.passing,
        parameter.offset,
        parameter.size,
        operand=NO_INDEX if parameter.operand is None else parameter.operand,
        item=NO_INDEX if parameter.item is None else parameter.item,
        start=formula_plan(parameter.start),
        bytes=formula_plan(parameter.bytes),
        owner=parameter.owner,
        link_name=parameter.link_name,
        common_block=f"{block}+0" if offset.isdigit() else "",
        common_offset=int(offset) if offset.isdigit() else 0,
        depth=parameter.depth,
        reads=parameter.reads,
        writes=parameter.writes,
    )


def _ordering(ordering: Ordering) -> OrderingPlan:
    latitudes: dict[int | str, Latitude] = {}
    for latitude, keys in (
        (Latitude.ACCUMULATED, ordering.accumulated),
        (Latitude.UNORDERED, ordering.unordered),
        (Latitude.PRIVATE, ordering.private),
    ):
        for key in sorted(keys, key=str):
            latitudes[key] = latitudes.get(key, Latitude(0)) | latitude
    return OrderingPlan(
        tuple(
            OrderedVariable(key, "", each) if isinstance(key, int) else OrderedVariable(NO_INDEX, key, each)
            for key, each in latitudes.items()
        ),
        tuple(UnwrittenMember(*member) for member in sorted(ordering.unwritten)),
    )
