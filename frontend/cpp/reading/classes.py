"""What libclang does not say about a class: where its bases lie and, for an instantiation, what they are.

An instantiated class has no children. Its member functions are found among the unit's instantiated
functions. One of those shows the bases of a user's class; those of the library's are found by matching
its template's with the classes that the unit is seen to use.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import count

from ....model.frozen import frozen
from ....model.ir.types import POINTER_SIZE, round_up
from .libclang import FUNCTIONS, Node

BASE_PROBE = "acc_emulate_bases"
_TEMPLATE_PARAMETER = re.compile(r"type-parameter-0-(\d+)")
_MEMBERS = FUNCTIONS | {"FieldDecl", "C++ base class specifier"}


@frozen
class Base:
    record: Node | None  # None if we cannot tell which instantiation it is
    offset: int | None  # None if it is virtual, or follows one that we cannot tell
    specifier: Node


class Classes:
    def __init__(self, declarations: Sequence[Node]) -> None:
        self._declarations = declarations
        self._seen: set[Node] = set()
        self._bases: dict[Node, list[Base]] = {}
        self._nontrivial: dict[Node, bool] = {}

    @cached_property
    def _defined_members(self) -> dict[Node, list[Node]]:
        members = defaultdict(list)
        for node in self._declarations:
            if node.kind in FUNCTIONS and node.kind != "FunctionDecl" and node.parent:
                members[node.parent].append(node)
        return members

    def note(self, record: Node) -> None:
        self._seen.add(record)

    def methods(self, record: Node) -> list[Node]:
        """Of an instantiation, only those that the unit uses."""
        declared = [child for child in record.children if child.kind in FUNCTIONS]
        return [*declared, *self._defined_members.get(record, ())]

    def bases(self, record: Node) -> list[Base]:
        if record in self._bases:
            return self._bases[record]
        bases = self._place_bases(record)
        if all(base.record for base in bases):
            self._bases[record] = bases
        return bases

    def offset_of(self, base: Node, derived: Node) -> int | None:
        """Where a direct or indirect base lies in a class; None if it is no base, or we cannot tell."""
        if base == derived:
            return 0
        self.note(base)
        direct = self.bases(derived)
        for candidate in direct:
            within = self.offset_of(base, candidate.record) if candidate.record else None
            if within is not None:
                return None if candidate.offset is None else candidate.offset + within
        unknown = [candidate for candidate in direct if not candidate.record]
        if len(unknown) == 1 and _inherits_singly(unknown[0].specifier.type.declaration):
            return unknown[0].offset
        return None

    def is_empty(self, record: Node) -> bool:
        return record.type.size > 0 and not self.data_size(record)

    def is_dynamic(self, record: Node) -> bool:
        """Whether it holds a pointer to virtual functions."""
        known = (base.record for base in self.bases(record) if base.record)
        return _is_polymorphic(record) or any(map(self.is_dynamic, known))

    def is_nontrivial(self, record: Node) -> bool:
        """Whether it, or a part of it, has a copy constructor, move constructor or destructor of its own."""
        if record not in self._nontrivial:
            self._nontrivial[record] = (
                record.type.size > 0
                and not record.type.is_pod
                and (
                    any(map(_is_users_own, declared_methods(record)))
                    or any(map(self.is_nontrivial, member_records(record)))
                    or any(
                        self.is_nontrivial(base.record)
                        if base.record
                        else self.may_hide_nontrivial_base(record)
                        for base in self.bases(record)
                    )
                )
            )
        return self._nontrivial[record]

    def may_hide_nontrivial_base(self, record: Node) -> bool:
        """For one of the library's templates whose base we cannot tell: it may hold a template argument."""
        arguments = (each.declaration for each in record.type.template_arguments if each.kind == "Record")
        has_room = all(field.bit_offset for field in record.type.fields)
        return has_room and any(map(self.is_nontrivial, arguments))

    def takes_no_room(self, field: Node) -> bool:
        """Whether it is an empty member with `[[no_unique_address]]`, which shares its place with others."""
        has_attribute = any(child.kind == "UnexposedAttr" for child in field.children)
        return has_attribute and field.type.kind == "Record" and self.is_empty(field.type.declaration)

    def _place_bases(self, record: Node) -> list[Base]:
        """The Itanium ABI's rule: the first dynamic base or the table pointer, then the rest in order."""
        bases = [Base(self._resolve(each, record), None, each) for each in self._specifiers(record)]
        placed = [position for position, base in enumerate(bases) if not base.specifier.is_virtual]
        primary = next((at for at in placed if self._is_dynamic_base(bases[at])), None)
        has_table = _is_polymorphic(record) and primary is None
        end: int | None = POINTER_SIZE * has_table
        taken: set[tuple[Node, int]] = set()
        for position in sorted(placed, key=lambda at: at != primary):
            base = bases[position].record
            offset = self._free_offset(base, end, taken) if base else end
            bases[position] = replace(bases[position], offset=offset)
            if base is None or offset is None:
                end = None
            elif len(placed) > 1:
                taken.update(self._empty_parts(base, offset))
                end = end if self.is_empty(base) else offset + self.data_size(base)
        return bases

    def _is_dynamic_base(self, base: Base) -> bool:
        return (
            self.is_dynamic(base.record) if base.record else _is_polymorphic(base.specifier.type.declaration)
        )

    def _free_offset(self, base: Node, end: int | None, taken: set[tuple[Node, int]]) -> int | None:
        """Two empty objects of one class may not share an address."""

        def is_free(offset: int) -> bool:
            return not taken or taken.isdisjoint(self._empty_parts(base, offset))

        if self.is_empty(base) and is_free(0):
            return 0
        if end is None:
            return None
        return next(filter(is_free, count(round_up(end, base.type.alignment), base.type.alignment)))

    def _empty_parts(self, record: Node, offset: int) -> Iterator[tuple[Node, int]]:
        """Of an array, only the first element can be in the way."""
        if self.is_empty(record):
            yield record, offset
        for base in self.bases(record):
            if base.record and base.offset is not None:
                yield from self._empty_parts(base.record, offset + base.offset)
        for field in record.type.fields:
            if held := _record_in(field):
                yield from self._empty_parts(held, offset + field.bit_offset // 8)

    def _specifiers(self, record: Node) -> list[Node]:
        probes = (method for method in self._defined_members.get(record, ()) if method.name == BASE_PROBE)
        derived = (node for probe in probes for node in probe.walk() if node.kind == "StructDecl")
        return _specifiers(next(derived, record))

    def data_size(self, record: Node) -> int:
        """Without the padding at its end, which a derived class may use unless it is a struct as in C."""
        fields = [
            field for field in record.type.fields if not self.takes_no_room(field) and field.bit_width != 0
        ]
        if fields and _is_c_struct(record):
            return record.type.size
        ends = [POINTER_SIZE * _is_polymorphic(record)]
        for field in fields:
            bits = field.bit_width or 8 * (POINTER_SIZE if field.type.is_reference else field.type.size)
            ends.append(round_up(field.bit_offset + bits, 8) // 8)
        empty_ends = []
        for base in self.bases(record):
            if base.record is None or base.offset is None:
                ends += [record.type.size] * (record.type.size > 1 and not fields)
            elif size := self.data_size(base.record):
                ends.append(base.offset + size)
            else:
                empty_ends.append(base.offset + base.record.type.size)
        return max(ends + empty_ends) if max(ends) else 0

    def _resolve(self, specifier: Node, derived: Node) -> Node | None:
        if specifier.type.kind == "Record":
            return specifier.type.declaration
        arguments = dict(enumerate(derived.type.template_arguments))
        if (parameter := _TEMPLATE_PARAMETER.fullmatch(specifier.type.spelling)) and (
            argument := arguments.get(int(parameter[1]))
        ):
            return argument.declaration if argument.kind == "Record" else None
        name = specifier.type.declaration.name
        initialized = {base for base in self._initialized_bases(derived) if base.name == name}
        if len(initialized) == 1:
            return initialized.pop()
        wanted = [_substitute(argument.spelling, derived) for argument in specifier.type.template_arguments]
        matches = {
            record
            for record in (initialized or (*self._seen, *self._defined_members))
            if record.name == name
            and record != derived
            and [argument.spelling for argument in record.type.template_arguments] == wanted
        }
        if len(matches) > 1:
            values = set(re.findall(r"\d+", derived.type.spelling))
            matches = {match for match in matches if set(re.findall(r"\d+", match.type.spelling)) <= values}
        return matches.pop() if len(matches) == 1 else None

    def _initialized_bases(self, record: Node) -> Iterator[Node]:
        for method in self._defined_members.get(record, ()):
            if method.kind == "CXXConstructor":
                for field, value in written_initializers(method):
                    if field is None and value.type.declaration != record:
                        yield value.type.declaration


def written_initializers(constructor: Node) -> Iterator[tuple[Node | None, Node]]:
    """Each field with its value. A base class, or a constructor delegated to, comes without a field."""
    field = None
    for child in constructor.children:
        if child.kind == "MemberRef":
            field = child.referenced
        elif child.is_expression and (field or child.type.kind == "Record"):
            yield field, child
            field = None


def _substitute(spelling: str, instantiation: Node) -> str:
    arguments = {
        str(n): argument.spelling for n, argument in enumerate(instantiation.type.template_arguments)
    }
    return _TEMPLATE_PARAMETER.sub(lambda match: arguments.get(match[1], match[0]), spelling)


def _written(record: Node) -> list[Node]:
    """A class's children or, for an instantiation, its template's."""
    record = record.definition or record
    template = record.template
    if template and not any(child.kind in _MEMBERS for child in record.children):
        return _written(template)
    return record.children


def declared_methods(record: Node) -> list[Node]:
    """As written: for an instantiation, those of its template."""
    return [child for child in _written(record) if child.kind in FUNCTIONS]


def has_constructors(record: Node) -> bool:
    """Whether it has its own or inherits them, and so is no aggregate."""
    return any(
        not (child.is_defaulted or child.is_deleted)
        if child.kind == "CXXConstructor"
        else child.kind in ("FunctionTemplate", "UsingDeclaration")
        and child.name.partition("<")[0] == record.name
        for child in _written(record)
    )


def takes_only_lists(record: Node) -> bool:
    """Whether an empty `initializer_list` stands in for a default constructor, where a list leaves it out."""
    constructors = [each for each in declared_methods(record) if each.kind == "CXXConstructor"]
    return not any(each.is_default_constructor for each in constructors) and any(
        "initializer_list<" in each.arguments[0].type.spelling for each in constructors
    )


def _is_users_own(method: Node) -> bool:
    is_special = method.kind == "CXXDestructor" or (method.kind == "CXXConstructor" and method.copies)
    return is_special and not method.is_defaulted and not method.is_deleted


def _record_in(field: Node) -> Node | None:
    type = field.type
    while type.is_array:
        type = type.element
    return type.declaration if type.kind == "Record" else None


def member_records(record: Node) -> Iterator[Node]:
    return filter(None, map(_record_in, record.type.fields))


def _is_c_struct(record: Node) -> bool:
    """Plain old data as C++98 had it, which is what the ABI goes by."""
    constructors = (each for each in declared_methods(record) if each.kind == "CXXConstructor")
    return (
        record.type.is_pod
        and not _specifiers(record)
        and all(field.is_public for field in record.type.fields)
        and all(each.is_defaulted or each.is_deleted for each in constructors)
        and all(map(_is_c_struct, member_records(record)))
    )


def _specifiers(record: Node) -> list[Node]:
    return [child for child in _written(record) if child.kind == "C++ base class specifier"]


def _is_polymorphic(record: Node) -> bool:
    return any(child.kind in FUNCTIONS and child.is_virtual for child in _written(record)) or any(
        base.is_virtual
        or (base.type.declaration.name != record.name and _is_polymorphic(base.type.declaration))
        for base in _specifiers(record)
    )


def _inherits_singly(record: Node) -> bool:
    match _specifiers(record):
        case []:
            return True
        case [only] if not only.is_virtual:
            return only.type.declaration.name == record.name or _inherits_singly(only.type.declaration)
    return False
