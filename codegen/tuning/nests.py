"""The shape that most rewrites start from: a kernel that is one nest, with gangs of our own choosing."""

from dataclasses import replace

from ...model.statements import Declare, ParallelLoop, Statement
from ..build import flatten
from ..kernel import Kernel


def only_nest(kernel: Kernel) -> ParallelLoop | None:
    """Declarations may come before it."""
    *before, loop = flatten(kernel.body) or (None,)
    if kernel.geometry.gangs or not isinstance(loop, ParallelLoop) or loop.chunk is not None or loop.lockstep:
        return None
    return loop if all(isinstance(statement, Declare) for statement in before) else None


def with_nest(kernel: Kernel, *statements: Statement) -> Kernel:
    return replace(kernel, body=(*flatten(kernel.body)[:-1], *statements))
