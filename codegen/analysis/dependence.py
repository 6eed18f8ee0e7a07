"""Whether two iterations of a loop can touch the same element. Any doubt counts as a dependence."""

from dataclasses import dataclass, field
from itertools import product

from ...model.frozen import frozen
from ...model.ir.expressions import Expression, Name
from ...model.ir.statements import Loop
from ..build import integer_value
from .accesses import Access, Guard
from .aliasing import crosses_pointer
from .invariance import may_overlap
from .locations import Index, Location
from .polynomials import Algebra, Polynomial, indices_of
from .premises import Premise, may_fault, no_wrapping, variables_in

_MOST_PAIRS = 2000  # of accesses to one array; beyond that, the time is not worth it


@frozen
class Dependence:
    write: Access
    other: Access


@frozen
class Verdict:
    dependence: Dependence | None = None
    premises: tuple[Premise, ...] = ()  # without a dependence, what must hold when the loop starts


def find_dependence(loop: Loop, accesses: list[Access], algebra: Algebra) -> Verdict:
    """Looks at accesses through one name; `accesses` holds only those to storage that iterations share."""
    written = {access.location.root for access in accesses if access.writes}
    arrays: dict[Location, dict[object, Access]] = {}
    for access in accesses:
        if access.location.root in written:
            key = access.location, access.writes, access.atomic, tuple(map(id, access.context))
            arrays.setdefault(access.location.without_subscripts(), {})[key] = access
    prover = _Prover(loop, algebra)
    for array, own in arrays.items():
        writes = [access for access in own.values() if access.writes]
        others = [a for other, found in arrays.items() if may_overlap(array, other) for a in found.values()]
        if not writes or prover.share_a_separating_subscript(others):
            continue
        for count, (write, other) in enumerate(product(writes, others)):
            is_safe = write.atomic and other.atomic
            if not is_safe and (count > _MOST_PAIRS or not prover.are_apart(write, other)):
                return Verdict(Dependence(write, other))
    return Verdict(None, tuple(prover.premises))


def find_scratch(loop: Loop, accesses: list[Access], algebra: Algebra) -> Dependence | None:
    """A write to the same place in every iteration, which DO CONCURRENT allows of a temporary."""
    for access in accesses:
        found = [step.subscripts for step in access.location.steps if isinstance(step, Index)]
        if access.writes and not access.atomic and not access.location.deep and None not in found:
            inner = indices_of(access.context)
            parts = (part for subscripts in found for part in subscripts or ())
            values = [algebra.read(part, {loop.index} | inner) for part in parts]
            if all(value is not None and Name(loop.index) not in value.atoms() for value in values) and all(
                algebra.index_range(part, inner) for part in access.context if isinstance(part, Loop)
            ):
                return Dependence(access, access)
    return None


@dataclass
class _Prover:
    loop: Loop
    algebra: Algebra
    premises: list[Premise] = field(default_factory=list)

    def share_a_separating_subscript(self, accesses: list[Access]) -> bool:
        """The usual case, settled without looking at every pair: all have `i`, say, in the same place."""
        first, index = accesses[0].location, self.loop.index
        pairs = [self._subscript_pairs(first, access.location) for access in accesses]
        candidates = []
        for column in zip(*pairs, strict=False):
            if all(one == other == column[0][0] for one, other in column):
                value = self.algebra.read(column[0][0], {index})
                parts = value and value.split(Name(index))
                if parts and parts[0].constant != 0:
                    candidates.append((parts[0], column[0][0]))
        # A stride that is known needs no test.
        candidates.sort(key=lambda candidate: candidate[0].constant is None)
        surest = min(accesses, key=lambda access: len(access.context))
        return any(
            self._assume([Premise(stride, is_nonzero=True)], ((surest, [subscript]),), in_all=False)
            for stride, subscript in candidates
        )

    def are_apart(self, write: Access, other: Access) -> bool:
        subscripts = self._subscript_pairs(write.location, other.location)
        if any(_are_different_constants(one, two) for one, two in subscripts):
            return True
        index, pairs = self.loop.index, []
        for one, two in subscripts:
            first = self.algebra.read(one, {index} | indices_of(write.context))
            second = self.algebra.read(two, {index} | indices_of(other.context))
            if first is not None and second is not None:
                needed = self._in_own_blocks((first, write), (second, other))
                if needed is not None and self._assume(needed, ((write, [one]), (other, [two]))):
                    return True
                pairs.append((first, second))
        if all((a - b).constant == 0 and Name(index) not in a.atoms() for a, b in pairs):
            return False
        # Loading islpy takes longer than generating most programs, and few loops get this far.
        from .integer_sets import never_meet

        sides = ((write, [one for one, _ in subscripts]), (other, [two for _, two in subscripts]))
        contexts = write.context, other.context
        return never_meet(self.loop, pairs, contexts, self.algebra) and self._assume([], sides)

    def _assume(
        self, needed: list[Premise], sides: tuple[tuple[Access, list[Expression]], ...], in_all: bool = True
    ) -> bool:
        """Notes what a proof about these subscripts rests on, if that can be tested ahead of the loop.

        Without `in_all` the proof covers other accesses too, so the loops around these say nothing.
        """
        known: list[Polynomial] = []
        needed, indices = list(needed), {self.loop.index}
        for access, subscripts in sides:
            context = (self.loop, *(access.context if in_all else ()))
            loops = [part for part in context if isinstance(part, Loop)]
            ends = [end for loop in loops for end in (loop.start, loop.stop)] if in_all else []
            if (unwrapped := no_wrapping((*subscripts, *ends), context, self.algebra)) is None:
                return False
            needed += unwrapped
            known += self.algebra.known_in(context)
            indices |= indices_of(context)
        open_ones = [premise for premise in needed if not premise.follows_from(known)]
        is_guarded = any(isinstance(part, Guard) for access, _ in sides for part in access.context)
        for premise in open_ones:
            if premise.value.constant is not None or not indices.isdisjoint(variables_in(premise.value)):
                return False
            if is_guarded and may_fault(premise.expression()):
                return False
        self.premises += (p for n, p in enumerate(open_ones) if p not in (*self.premises, *open_ones[:n]))
        return True

    def _subscript_pairs(self, first: Location, second: Location) -> list[tuple[Expression, Expression]]:
        """Those which, if they differ, make the elements differ."""
        pairs: list[tuple[Expression, Expression]] = []
        are_known = True
        for position, (one, other) in enumerate(zip(first.steps, second.steps, strict=False)):
            if isinstance(one, Index) and isinstance(other, Index):
                # Two pointers of a table may lead to the same row, or into each other's.
                if crosses_pointer(first, position) and not (
                    are_known and all(a == b and self.algebra.is_invariant(a) for a, b in pairs)
                ):
                    return []
                if one.subscripts and other.subscripts and len(one.subscripts) == len(other.subscripts):
                    pairs += zip(one.subscripts, other.subscripts, strict=True)
                else:
                    are_known = False
            elif one != other:
                break
        return pairs

    def _in_own_blocks(self, *sides: tuple[Polynomial, Access]) -> list[Premise] | None:
        """The common case: both subscripts are `stride * index + rest`, and the rests lie within a stride."""
        strides, rests, index = [], [], self.loop.index
        for subscript, access in sides:
            parts = subscript.split(Name(index))
            rest = parts and self.algebra.span_of(parts[1], access.context, {index})
            if not parts or not rest or parts[0].atoms() & {Name(i) for i in indices_of(access.context)}:
                return None
            if Name(index) in rest.low.atoms() | rest.high.atoms():
                return None
            strides.append(parts[0])
            rests.append(rest)
        first, second = rests
        needed = [Premise(value) for rest in rests for value in rest.premises]
        if strides[0] != strides[1]:
            return None
        if strides[0].constant == 0:
            gaps = ((a.low - b.high).constant or 0 for a, b in ((first, second), (second, first)))
            return needed if any(gap > 0 for gap in gaps) else None
        stride = -strides[0] if strides[0].likely_sign == -1 else strides[0]
        widths = [width for width in (first.high - second.low, second.high - first.low) if width.terms]
        if not widths:
            return [*needed, Premise(stride, is_nonzero=True)]
        margins = [stride - width - 1 for width in widths]
        return [*needed, *map(Premise, margins)] if all(m.likely_sign in (0, 1) for m in margins) else None


def _are_different_constants(first: Expression, second: Expression) -> bool:
    """Settles most pairs of a kernel that treats `f(i,j,0)` to `f(i,j,26)` one by one."""
    one, other = integer_value(first), integer_value(second)
    return one is not None and other is not None and one != other
