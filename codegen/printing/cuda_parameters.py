"""A GPU kernel's parameters. A Fortran array is two: the address of its data, and its shape."""

import re

from ...model.ir.expressions import Name
from ...model.ir.statements import Declare
from ...model.ir.traversal import statements_in
from ...model.ir.types import Descriptor, Pointer
from ...model.plans.manifest import Passing
from ..kernel import Kernel
from .cuda import CudaStatements


def parameters_of(kernel: Kernel, statements: CudaStatements) -> tuple[list[str], list[str]]:
    """And the statements that make arrays of them. nvcc heeds `__restrict__` only on a parameter."""
    parameters, arrays = [], []
    names, types, usage = statements.names, statements.types, statements.usage
    compact = {position for position, _ in kernel.assumptions.compact}
    copied = {each.variable.name for each in statements_in(kernel.body) if isinstance(each, Declare)}
    for position, argument in enumerate(kernel.arguments):
        variable, type = argument.variable, argument.variable.type
        # The user's own name goes to the copy that the statements use.
        suffix = "" if variable.name not in copied else "_pointer" if isinstance(type, Pointer) else "_given"
        # Ours may be numbered by their place in the source.
        stem = re.sub(r"_\d+$", "", variable.name) if variable.artificial else variable.name
        name = names.of(variable, stem + suffix)
        restrict = "__restrict__ " if position in kernel.assumptions.only_read else ""
        if argument.parameter.passing is not Passing.VIEW:
            const = "const " if usage.is_only_loaded_through(variable) else ""
            parameters.append(const + types.declare(type, restrict + name))
            continue
        assert isinstance(type, Descriptor)
        data, shape = names.fresh(f"{name}_data"), names.fresh(f"{name}_shape")
        element = types.spell(type.element)
        const = "const " if restrict and "*" not in element else ""
        address = const + types.declare(Pointer(type.element), restrict + data)
        parameters.append(f"{address}, acc::Shape<{type.rank}> {shape}")
        if usage.mentions[variable]:
            kind = "Compact" if position in compact else "View"
            arrays.append(f"acc::{kind}<{element}, {type.rank}> {name} = acc::array({data}, {shape});")
            statements.expressions.callable |= {Name(variable)} if position in compact else set()
    return parameters, arrays
