"""Tests what a GPU kernel assumes of its arrays. Where that fails, a more general build of it runs."""

from collections.abc import Sequence

from ...model.manifest import Assumption, Assumptions
from ..data.mappings import Mapping
from ..data.operands import UNKNOWN, HostData, Value
from ..events import Binding

_INDEX_LIMIT = 2**31


def broken(
    assumed: Assumptions, bindings: Sequence[Binding], values: Sequence[Value]
) -> tuple[Assumption, ...]:
    found = []
    if not all(_is_compact(bindings[position], size, values) for position, size in assumed.compact):
        found.append(Assumption.COMPACT)
    only_read, written = (
        [bindings[position].mapping for position in positions if bindings[position].address]
        for positions in (assumed.only_read, assumed.written)
    )
    if any(_may_overlap(source, target) for source in only_read for target in written):
        found.append(Assumption.APART)
    return tuple(found)


def _may_overlap(one: Mapping | None, other: Mapping | None) -> bool:
    if not one or not other:
        return True
    return one.address < other.address + other.size and other.address < one.address + one.size


def _is_compact(binding: Binding, element_size: int, values: Sequence[Value]) -> bool:
    assert binding.parameter.operand is not None
    data, mapping = values[binding.parameter.operand], binding.mapping
    assert isinstance(data, HostData)
    if not data.address:
        return True
    axes = data.axes
    if not element_size or data.element_size != element_size or any(a.stride % element_size for a in axes):
        return False
    if axes[0].stride != element_size and axes[0].extent not in (0, 1):
        return False
    reach = sum(abs(axis.extent * axis.stride) for axis in axes)
    if mapping:  # old code declares `a(1)`, and means all that follows
        reach = max(
            reach, mapping.address + mapping.size - binding.address, binding.address - mapping.address
        )
    elif axes[-1].extent == UNKNOWN:
        return False
    return reach + 2 * sum(abs(axis.lower * axis.stride) for axis in axes) < _INDEX_LIMIT * element_size
