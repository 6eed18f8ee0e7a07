"""OpenMP maps with a lambda the variables that it captures by reference."""

from collections.abc import Iterator
from dataclasses import replace

from ...model.directives.words import Word
from ...model.ir.operands import Form, HostVariable
from ...model.ir.types import Field, Pointer, Record, Type, size_of
from ...model.plans.manifest import Component, DataItem, Range
from ..analysis.accesses import Access

_ONE_OBJECT = (Range(0, 0),)


def captured_items(closure: DataItem, type: Record, accesses: list[Access]) -> Iterator[DataItem]:
    """`closure` only looks the lambda up, and `accesses` are the region's to it."""
    stores = [access.location for access in accesses if access.writes]

    def item(name: str, offsets: tuple[int, ...], target: Type) -> DataItem:
        member = HostVariable(name, Form.POINTER, 1, target)
        return replace(closure, name=name, text=name, component=Component(offsets, member))

    def visit(record: Record, offsets: tuple[int, ...]) -> Iterator[DataItem]:
        for field in record.fields:
            own = (*offsets[:-1], offsets[-1] + field.offset)
            if isinstance(field.type, Record) and field.type.is_closure:
                yield from visit(field.type, own)
            elif isinstance(field.type, Pointer) and field.is_capture and size_of(field.type.target):
                yield from captured(field, field.type.target, own)
            elif isinstance(field.type, Pointer):
                yield item(field.name, own, field.type.target)

    def captured(field: Field, target: Type, offsets: tuple[int, ...]) -> Iterator[DataItem]:
        is_written = any(store.deep or field in store.steps for store in stores)
        clause = Word.COPY if is_written and not isinstance(target, Pointer) else Word.COPYIN
        yield replace(item(field.name, offsets, target), clause=clause, ranges=_ONE_OBJECT)
        if isinstance(target, Pointer):  # whose own target is only looked up, as any pointer's is
            yield item(field.name, (*offsets, 0), target.target)
        elif isinstance(target, Record) and target.is_closure:
            yield from visit(target, (*offsets, 0))

    return visit(type, (0,))
