"""What is known about the kernel or routine that is being instrumented."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from ...model.directives.words import Level
from ...model.ir.expressions import Assign, Element, Expression, Name, Place, Variable
from ...model.ir.statements import Atomic, Block, Body, Declare, If, Loop, ParallelLoop, Reduction
from ...model.ir.traversal import transform, walk
from ...model.ir.types import Array, Descriptor, Pointer
from ..analysis.accesses import Accesses, direct_root
from ..analysis.locations import holds_addresses
from ..build import flatten
from .paths import Path, path_of
from .points import PointTable
from .privates import Privates, classify
from .proofs import Proofs, prove_privates
from .unwritten import carriers_in

_MOST_ELEMENTS = 500


@dataclass(frozen=True)
class Subject:
    body: Body
    table: PointTable
    accesses: Accesses
    reductions: tuple[Reduction, ...] = ()
    is_kernel: bool = False
    calls_gang_loop: bool = False
    is_launched_alone: bool = False  # with one gang
    is_one_plain_loop: bool = False  # so that its first gang's sweeps may cover the whole launch
    lost_writes: tuple[str, ...] = ()  # as the kernel's

    def path(self, place: Expression) -> Path:
        return path_of(place, self._origins)

    @cached_property
    def privates(self) -> Privates:
        return classify(self.body, self.reductions, self.accesses, self.sound)

    @cached_property
    def proofs(self) -> Proofs:
        return {} if self.is_huge else prove_privates(self.body, self.accesses)

    @cached_property
    def sound(self) -> set[Variable]:
        """The private arrays whose proofs need no premises."""
        return {
            array for array, premises in self.proofs.items() if not premises and isinstance(array.type, Array)
        }

    def is_proved(self, place: Expression) -> bool:
        while isinstance(place, Element):
            place = place.base
        return isinstance(place, Name) and place.variable in self.proofs

    @cached_property
    def is_huge(self) -> bool:
        """The C++ compiler's time grows faster than a function's branches, so this one should get few."""
        return sum(isinstance(node, Element) for node in walk(self.body)) > _MOST_ELEMENTS

    @cached_property
    def has_atomics(self) -> bool:
        return any(isinstance(node, Atomic) for node in walk(self.body))

    @cached_property
    def parallel_loops(self) -> list[ParallelLoop]:
        return [node for node in walk(self.body) if isinstance(node, ParallelLoop)]

    @cached_property
    def has_one_gang(self) -> bool:
        """And no gang loop, whose iterations would stand for further gangs."""
        has_gang_loop = self.calls_gang_loop or any(Level.GANG in loop.levels for loop in self.parallel_loops)
        return self.is_launched_alone and not has_gang_loop

    def is_top_gang_loop(self, loop: Loop | ParallelLoop) -> bool:
        """Whether it is a kernel's gang loop that all gangs come to at most once, with the same bounds."""
        return self.is_kernel and any(loop is top for top in self._top_gang_loops)

    @cached_property
    def _top_gang_loops(self) -> list[ParallelLoop]:
        return list(_outside_loops(self.body))

    @cached_property
    def runs_one_gang_loop(self) -> bool:
        """Whichever way its branches go."""
        everywhere = sum(Level.GANG in loop.levels for loop in self.parallel_loops)
        is_simple = not self.calls_gang_loop and everywhere == len(self._top_gang_loops)
        return is_simple and _most_gang_loops_in_turn(self.body) == 1

    @cached_property
    def used_beside_gang_loop(self) -> set[str]:
        def cut(node: object) -> object:
            is_gang_loop = isinstance(node, ParallelLoop) and Level.GANG in node.levels
            return Block((), node.span) if isinstance(node, ParallelLoop) and is_gang_loop else node

        places = (node for node in walk(transform(self.body, cut)) if isinstance(node, Place))
        return {self.path(place).variable for place in places if direct_root(place) is None}

    @cached_property
    def written_leaves(self) -> set[str]:
        return {self.path(node.target).leaf for node in walk(self.body) if isinstance(node, Assign)}

    @cached_property
    def carriers(self) -> set[Variable]:
        return (
            set()
            if self.is_huge
            else carriers_in(self.body, is_kernel=self.is_kernel) - self.privates.shadowed
        )

    @cached_property
    def _origins(self) -> dict[Variable, Expression]:
        origins: dict[Variable, Expression] = {}
        for node in walk(self.body):
            match node:
                case Declare(variable, value) | Assign(Name(variable), value) if value is not None:
                    is_new = (
                        variable.artificial and variable not in origins and holds_addresses(variable.type)
                    )
                    used = {part.variable for part in walk(value) if isinstance(part, Name)} if is_new else ()
                    # One that is made from a later one could lead round in a circle.
                    if is_new and all(
                        not v.artificial or v in origins or not holds_addresses(v.type) for v in used
                    ):
                        origins[variable] = value
        return origins


def is_plain_copy(store: Assign) -> bool:
    """From one place in memory to another."""
    target, value = store.target, store.value
    is_alike = (
        isinstance(value, Place)
        and value.type == target.type
        and not isinstance(value.type, Pointer | Descriptor)
    )
    return is_alike and not store.operator and direct_root(target) is None and direct_root(value) is None


def _outside_loops(body: Body) -> Iterator[ParallelLoop]:
    for statement in flatten(body):
        match statement:
            case If(_, then, otherwise):
                yield from _outside_loops((*then, *otherwise))
            case ParallelLoop(levels=levels, gang_dimension=1) if Level.GANG in levels:
                yield statement


def _most_gang_loops_in_turn(body: Body) -> int:
    count = 0
    for statement in flatten(body):
        match statement:
            case If(_, then, otherwise):
                count += max(map(_most_gang_loops_in_turn, (then, otherwise)))
            case ParallelLoop(levels=levels):
                count += Level.GANG in levels
    return count
