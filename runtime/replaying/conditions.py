"""The checks on host values that decide whether a tape applies.

A value that steered the recorded execution must come up again, with two exceptions that let a loop's
bounds change: the shim works out gang counts itself, and an implied section may move within its mapping.
"""

from collections import Counter
from collections.abc import Iterator, Sequence

from ...model.formulas import Formula, Operation
from ...model.manifest import Range
from ..data.claims import Claim, Role
from ..data.host_memory import Evaluation, Program
from ..data.items import Items
from ..data.operands import UNKNOWN
from ..devices.tape import DIFFERS, OUTSIDE, Step, Tape
from ..executions import Execution


def checks_for(
    tape: Tape,
    readings: Sequence[tuple[int, bytes]],
    evaluations: Sequence[Evaluation],
    execution: Execution | None,
) -> list[Step]:
    def within(program: Program, low: int, high: int, kept_at: int = 0) -> Step:
        words = tape.keep_words([word for instruction in program for word in instruction])
        return Step(OUTSIDE, (words, len(program), low, high, kept_at))

    free: Counter[int] = Counter()  # evaluations that need not come out the same, by their formulas' ids
    ranges: list[Step] = []
    if execution:
        items = execution.items
        free.update(map(id, execution.region.gang_formulas()))
        for claim, written in _movable(items):
            assert claim.data and claim.mapping
            free.update(id(end) for part in written for end in (part.first, part.last) if end is not None)
            last = claim.mapping.host + claim.mapping.size - claim.data.element_size
            ends = (items.device.host.program(end, items.values) for end in _ends(claim, written))
            ranges += (within(program, claim.mapping.host, last) for program in ends)
    fixed: dict[Program, int] = {}
    for formula, value, program in evaluations:
        free[id(formula)] -= 1
        if free[id(formula)] < 0:
            fixed[program] = value
    programs = {id(formula): program for formula, _, program in evaluations}
    return [
        *(Step(DIFFERS, (at, tape.keep_bytes(seen), len(seen))) for at, seen in dict.fromkeys(readings)),
        *(within(program, value, value) for program, value in fixed.items()),
        *ranges,
        *(
            within(programs[id(count.formula)], count.least, count.most, cell)
            for count, cell in tape.gang_cells
            if id(count.formula) in programs
        ),
    ]


def _movable(items: Items) -> Iterator[tuple[Claim, Sequence[Range]]]:
    """Implied sections that were found in the one mapping that their variable would get in any case."""
    for index, claim in items.of_item.items():
        item, data, mapping, section = items.site.items[index], claim.data, claim.mapping, claim.section
        if not (item.implicit and item.ranges and data and mapping and section.size) or item.component:
            continue
        is_plain = (
            claim.role is Role.DATA
            and not data.variable.indirect
            and len(item.ranges) == len(data.axes)
            and all(axis.stride > 0 for axis in data.axes)
            and all(part.stride == 1 and not part.is_index for part in item.ranges)
        )
        is_held = mapping not in items.created and mapping.holds(section.start, section.size)
        if is_plain and is_held and items.device.table.made_from(claim.base) is mapping:
            yield claim, item.ranges


def _ends(claim: Claim, ranges: Sequence[Range]) -> tuple[Formula, Formula]:
    """The addresses of a section's first and last elements."""
    assert claim.data
    first: Formula = claim.data.address
    last: Formula = claim.data.address
    for (lower, extent, stride), part in zip(claim.data.axes, ranges, strict=True):
        assert part.last is not None or extent != UNKNOWN
        first = _moved(first, lower if part.first is None else part.first, lower, stride)
        last = _moved(last, lower + extent - 1 if part.last is None else part.last, lower, stride)
    return first, last


def _moved(address: Formula, index: Formula, lower: int, stride: int) -> Formula:
    return Operation("+", address, Operation("*", Operation("-", index, lower), stride))
