"""Lets a value that nothing wrote travel through arithmetic and local scalars, to where it is stored or used.

A load that is `COPIED` only raises a flag. The store at the end of its statement passes that on to the shadow
memory, or to a word beside the local variable. A function returns with the flag of its result. Whatever
decides a branch or an address is a use, and so is the argument of a routine that has effects.

A stale value travels in the same way, but only while it is `MOVED`: arithmetic uses it.
"""

from collections import defaultdict
from collections.abc import Callable
from contextlib import AbstractContextManager

from ...model.ir.expressions import (
    AddressOf,
    Assign,
    Binary,
    Call,
    Compound,
    Conditional,
    Convert,
    Expression,
    Intrinsic,
    Name,
    Place,
    Unary,
    Variable,
)
from ...model.ir.statements import Atomic, Body, Declare, Loop, ParallelLoop, Reduction, While
from ...model.ir.traversal import Tree, children, map_children, walk
from ...model.ir.types import LONG, Array, Integer, Pointer, Record, is_scalar
from ...model.native.kernel_checks import Traits
from ...model.span import Span
from ..analysis.accesses import Accesses, direct_root
from ..analysis.locations import holds_addresses
from ..build import assign, number, temporary
from .callees import is_shown_call
from .points import check, check_statement


def is_followed(value: Tree) -> bool:
    """Whether nothing within it could take the flag for its own."""
    if isinstance(value, Compound) and is_shown_call(value):
        return is_followed(value.value)
    return not isinstance(value, Assign | Compound) and all(map(is_followed, children(value)))


def is_number(value: Expression | Variable) -> bool:
    return is_scalar(value.type) and not isinstance(value.type, Pointer)


def is_handed_on(target: Expression, value: Expression | None) -> bool:
    """By the scheduler, from a variable to its copy or back."""
    return (
        isinstance(target, Name) and isinstance(value, Name) and target.variable.name == value.variable.name
    )


def carriers_in(body: Body, *, is_kernel: bool) -> set[Variable]:
    """The local variables that get loaded values. One word stands for all of an array or a record."""
    loops: dict[Variable, set[int]] = defaultdict(set)
    values: dict[Variable, list[Expression]] = defaultdict(list)
    declared: set[Variable] = set()
    excluded: set[Variable | None] = set()
    # Their words would be lost on the way to a copy, or to a kernel's version without checks.
    kept_to_one_loop: set[Variable | None] = set()

    def visit(tree: Tree, loop: int) -> None:
        match tree:
            case Name(variable):
                loops[variable].add(loop)
            case Declare(variable, initial):
                declared.add(variable)
                loops[variable].add(loop)
                values[variable] += [initial] if initial else []
                if initial and is_handed_on(Name(variable), initial):
                    kept_to_one_loop.add(direct_root(initial))
                if is_kernel and not loop:
                    kept_to_one_loop.add(variable)
            case Assign(target, value) if root := direct_root(target):
                values[root].append(value)
                if is_handed_on(target, value):
                    kept_to_one_loop.update((root, direct_root(value)))
            case AddressOf(place) | Reduction(target=place):
                excluded.add(direct_root(place))
            case Loop(index):
                excluded.add(index)
            case Atomic():
                excluded.update(node.variable for node in walk(tree) if isinstance(node, Name))
        for child in children(tree):
            visit(child, id(tree) if isinstance(tree, Loop | ParallelLoop | While) else loop)

    visit(body, 0)
    candidates = {
        each
        for each in declared - excluded
        if is_number(each) or (isinstance(each.type, Array | Record) and not holds_addresses(each.type))
        if len(loops[each]) == 1 or each not in kept_to_one_loop
    }
    carriers: set[Variable] = set()
    for variable in (each for each in values if each in candidates):
        if may_be_unwritten(tuple(values[variable]), carriers):
            carriers.add(variable)
    return carriers


def may_be_unwritten(value: Tree, carriers: set[Variable]) -> bool:
    return any(
        isinstance(node, Call) or (isinstance(node, Place) and direct_root(node) in (None, *carriers))
        for node in walk(value)
    )


class Follower:
    def __init__(
        self,
        carriers: set[Variable],
        accesses: Accesses,
        conditionally: Callable[[], AbstractContextManager[None]],
        use: Callable[[Expression], Expression],
        load: Callable[[Expression, bool], Expression],
        call: Callable[[Expression, Callable[[Expression], Expression]], Expression],
    ) -> None:
        """`use` checks any expression, and `load` a place whose value is passed on, unchanged or not.

        `call` checks a call, with the given function for its arguments.
        """
        self._carriers = carriers
        self._accesses, self._conditionally = accesses, conditionally
        self._use, self._load, self._call = use, load, call
        self._words: dict[Variable | None, Name] = {}

    def on_declare(self, variable: Variable, span: Span) -> Body:
        if variable not in self._carriers:
            return ()
        word = self._words[variable] = Name(temporary(f"{variable.name}_unwritten", LONG))
        return Declare(word.variable, None, span), assign(word, number(0), span)

    def carries(self, place: Expression) -> bool:
        return is_number(place) and direct_root(place) in self._words

    def words_around(self, loop: Loop | ParallelLoop) -> list[Name]:
        """Those that it uses and does not declare. It may run bare only while they are all zero."""
        nodes = list(walk(loop.body))
        own = {node.variable for node in nodes if isinstance(node, Declare)}
        used = dict.fromkeys(node.variable for node in nodes if isinstance(node, Name))
        return [self._words[each] for each in used if each in self._words and each not in own]

    def on_load(self, place: Expression, span: Span, traits: Traits) -> Body:
        word = self._words.get(direct_root(place))
        action = "pass_on" if traits & Traits.MOVED else "compute" if traits & Traits.COPIED else "use"
        return (check_statement(span, action, word),) if word else ()

    def value_for(self, target: Expression, value: Expression, span: Span, *, is_update: bool) -> Expression:
        held = Name(temporary("held", value.type))
        checked = self.follow(value, not is_update) if is_followed(value) else self._use(value)
        traits = Traits.COPIED if is_update else Traits.MOVED
        kept = self.on_load(target, span, traits) if is_update or not isinstance(target, Name) else ()
        noting = assign(self._words[direct_root(target)], check("take_bad"), span)
        return Compound((Declare(held.variable, checked, span), *kept, noting), held)

    def follow(self, value: Expression, is_moved: bool = False) -> Expression:
        match value:
            case Conditional(condition, if_true, if_false) if is_number(value):
                condition = self._use(condition)
                with self._conditionally():
                    if_true, if_false = (self.follow(each, is_moved) for each in (if_true, if_false))
                return Conditional(condition, if_true, if_false, value.type)
            case Call() | Compound() if is_number(value):
                return self.result_of(value, is_used=False)
            case Binary("&&" | "||" | ","):
                pass
            case Binary("/" | "%", type=Integer()):
                pass
            case Binary() | Unary() | Convert() | Intrinsic() if all(
                isinstance(part, Expression) and is_number(part) for part in (value, *children(value))
            ):
                return map_children(value, self.follow)
            case _ if isinstance(value, Place):
                return self._load(value, is_moved)
        return self._use(value)

    def result_of(self, call: Expression, *, is_used: bool) -> Expression:
        """The callee has the flag to itself. Without effects, it is like arithmetic on its arguments."""
        plain = call.value if isinstance(call, Compound) else call
        assert isinstance(plain, Call)
        span, setup = plain.span, []
        has_effects = self._accesses.is_ordered(plain) or any(a.writes for a in self._accesses.of(plain))

        def hold(value: Expression) -> Name:
            setup.append(Declare(temporary("held", value.type), value, span))
            return Name(setup[-1].variable)

        def argument(value: Expression) -> Expression:
            is_passed_on = not is_used and not has_effects and is_number(value)
            return hold(self.follow(value)) if is_passed_on else self._use(value)

        checked = self._call(call, argument)
        earlier = hold(check("take_bad"))
        result = hold(checked)
        using = (check_statement(span, "use", check("take_bad")),) if is_used else ()
        return Compound((*setup, *using, check_statement(span, "pass_on", earlier)), result)
