"""The intrinsics that ask about a type, a shape or a variable's status."""

from collections.abc import Callable
from functools import reduce

from .....model.frozen import frozen
from .....model.ir.expressions import Constant, Expression, Intrinsic
from .....model.ir.operands import Form
from .....model.ir.types import (
    DOUBLE,
    FLOAT,
    INT,
    VOID,
    Character,
    Descriptor,
    Integer,
    Pointer,
    Real,
    Type,
    size_of,
)
from ...names.scopes import Symbol
from ...reading.syntax import Reference
from ..arithmetic import (
    FALSE,
    ONE,
    TRUE,
    ZERO,
    both,
    choose,
    compare,
    constant,
    convert,
    deny,
    either,
    extreme,
    is_null,
    known_integer,
    long,
    minus,
    null,
    plus,
    real_part,
    times,
)
from ..data_types import form_of, kind_of
from ..objects.constructors import listed
from ..objects.type_tags import UNKNOWN_TYPE, tag_of
from ..output.stops import refuse_if
from ..strings import known_string, length_of, literal
from ..values import ArrayValue, Characters, Value, data_address, lower_bound, packed_strides, rank_of
from .calls import IntrinsicCall, IntrinsicProcedure, presence_of


@frozen
class _RealModel:
    kind: int
    digits: int
    precision: int
    range: int
    maxexponent: int

    @property
    def minexponent(self) -> int:
        return 3 - self.maxexponent


_REAL_MODELS = (
    _RealModel(4, 24, 6, 37, 128),
    _RealModel(8, 53, 15, 307, 1024),
    _RealModel(10, 64, 18, 4931, 16384),
    _RealModel(16, 113, 33, 4931, 16384),
)
_INTEGER_RANGES = {1: 2, 2: 4, 4: 9, 8: 18, 16: 38}


def _model(type: Type) -> _RealModel:
    return next(model for model in _REAL_MODELS if model.kind == kind_of(type))


def largest(type: Type) -> Constant:
    if isinstance(type, Integer):
        return constant((1 << (8 * type.size - 1)) - 1, type)
    model = _model(type if type == FLOAT else DOUBLE)
    return constant((2 - 2.0 ** (1 - model.digits)) * 2.0 ** (model.maxexponent - 1), type)


def _limit(value_for: Callable[[_RealModel], float]) -> IntrinsicProcedure:
    def lower(call: IntrinsicCall) -> Value:
        type = call.type_of("x")
        if type not in (FLOAT, DOUBLE):
            raise call.unsupported()
        return constant(value_for(_model(type)), type)

    return IntrinsicProcedure("x", lower)


def _huge(call: IntrinsicCall) -> Value:
    type = call.type_of("x")
    if type == Real(16):
        raise call.unsupported()
    return largest(type)


def _property(
    dummy: str, of_integer: Callable[[int], int], of_real: Callable[[_RealModel], int]
) -> IntrinsicProcedure:
    def lower(call: IntrinsicCall) -> Value:
        type = real_part(call.type_of(dummy))
        return call.integer(
            long(of_real(_model(type)) if isinstance(type, Real) else of_integer(kind_of(type)))
        )

    return IntrinsicProcedure(dummy, lower)


def _selected_real_kind(call: IntrinsicCall) -> Value:
    precision, range = call.known("p") or 0, call.known("r") or 0
    fitting = (model.kind for model in _REAL_MODELS if model.precision >= precision and model.range >= range)
    lacking = -(precision > _REAL_MODELS[-1].precision) - 2 * (range > _REAL_MODELS[-1].range)
    return call.integer(long(next(fitting, lacking) if call.known("radix") in (None, 2) else -5))


def _selected_char_kind(call: IntrinsicCall) -> Value:
    name = known_string(call.value("name"))
    if name is None:
        raise call.unsupported()
    return call.integer(long({b"ascii": 1, b"default": 1, b"iso_10646": 4}.get(name.rstrip().lower(), -1)))


def _selected_int_kind(call: IntrinsicCall) -> Value:
    wanted = call.known("r") or 0
    return call.integer(long(next((kind for kind, range in _INTEGER_RANGES.items() if range >= wanted), -1)))


def _per_dimension(fact: Callable[[ArrayValue], list[Expression]]) -> Callable[[IntrinsicCall], Value]:
    """A fact about the dimension `dim`, or without it an array of that fact for each."""

    def lower(call: IntrinsicCall) -> Value:
        facts = [call.integer(value) for value in fact(call.array("array"))]
        if "dim" not in call.arguments:
            return listed(call.context, facts, call.result_type("integer"))
        dimension, result = call.context.once(call.scalar("dim")), facts[-1]
        for number in range(len(facts) - 1, 0, -1):
            result = choose(compare("==", dimension, long(number)), facts[number - 1], result)
        return result

    return lower


def _bounds(call: IntrinsicCall) -> Value:
    """Those of an empty dimension are 1 and 0. The last dimension of an assumed size only seems empty."""
    syntax = call.arguments.get("array")
    is_name = isinstance(syntax, Reference) and len(syntax.parts) == 1 and not syntax.parts[0].lists
    symbol = call.context.scope.find(syntax.source.text, Symbol) if syntax and is_name else None
    is_open = symbol is not None and form_of(call.context.file, symbol) is Form.ASSUMED_SIZE

    def bounds(array: ArrayValue) -> list[Expression]:
        lowers = list(map(lower_bound, array.lowers, array.counts))
        if is_open:
            lowers[-1] = array.lowers[-1]
        if call.name == "lbound":
            return lowers
        counts = [*array.counts[:-1], extreme("max", array.counts[-1], ONE) if is_open else array.counts[-1]]
        return [minus(plus(lower, count), ONE) for lower, count in zip(lowers, counts, strict=True)]

    return _per_dimension(bounds)(call)


def _size(call: IntrinsicCall) -> Value:
    if "dim" not in call.arguments:
        return call.integer(call.array("array").size)
    if (is_given := call.presence("dim")) == TRUE:
        return _extent(call)
    return choose(
        is_given, call.context.isolated(lambda: _extent(call)), call.integer(call.array("array").size)
    )


def _extent(call: IntrinsicCall) -> Expression:
    extent = _per_dimension(lambda array: list(array.counts))(call)
    assert not isinstance(extent, ArrayValue | Characters)
    return extent


def _shape(call: IntrinsicCall) -> Value:
    source = call.value("source")
    counts = source.counts if isinstance(source, ArrayValue) else ()
    return listed(call.context, counts, call.result_type("integer"))


def _bytes(call: IntrinsicCall) -> Value:
    value = call.value("x")
    return times(call.element_size("x"), value.size if isinstance(value, ArrayValue) else ONE)


def _length(call: IntrinsicCall) -> Value:
    string = call.value("string")
    return call.integer(long(size_of(string.type)) if isinstance(string, ArrayValue) else length_of(string))


def _allocated(call: IntrinsicCall) -> Value:
    found = call.variable("scalar" if "scalar" in call.arguments else "array")
    return call.logical(deny(is_null(data_address(found.value))))


def _present(call: IntrinsicCall) -> Value:
    return call.logical(presence_of(call.context, call.variable("a")))


def _associated(call: IntrinsicCall) -> Value:
    """A target of no size is associated with nothing."""
    pointer = call.value("pointer")
    result: Expression = FALSE if isinstance(pointer.type, Pointer) else deny(is_null(data_address(pointer)))
    if "target" not in call.arguments:
        return call.logical(result)
    target = call.value("target")
    if isinstance(target.type, Pointer):
        return call.logical(FALSE)
    tests = [compare("==", *(convert(data_address(value), Pointer(VOID)) for value in (pointer, target)))]
    if isinstance(pointer, ArrayValue) and isinstance(target, ArrayValue):
        for count, other in zip(pointer.counts, target.counts, strict=True):
            tests += [compare("==", count, other), compare(">", count, ZERO)]
        for count, *strides in zip(pointer.counts, pointer.strides or (), target.strides or (), strict=False):
            tests.append(either(compare("==", *strides), compare("==", count, ONE)))
    elif (
        not isinstance(pointer, ArrayValue)
        and not isinstance(target, ArrayValue)
        and isinstance(pointer.type, Character)
    ):
        tests += [
            compare("==", length_of(pointer), length_of(target)),
            compare(">", length_of(pointer), ZERO),
        ]
    return call.logical(reduce(both, tests, result))


def is_contiguous(array: ArrayValue) -> Expression:
    if array.contiguous or not array.strides:
        return Constant(array.contiguous, ONE.type)
    result: Expression = ONE
    for stride, packed, count in zip(
        array.strides, packed_strides(array.type, array.counts), array.counts, strict=True
    ):
        if known_integer(count) != 1:
            result = both(result, either(compare("==", stride, packed), compare("<=", count, ONE)))
    return result


def _storage_size(call: IntrinsicCall) -> Value:
    return call.integer(times(call.element_size("a"), long(8)))


def _same_type(call: IntrinsicCall) -> Value:
    context = call.context
    tags = [context.once(tag_of(context, call.variable(name))) for name in ("a", "b")]
    for tag in tags:
        refuse_if(
            context, compare("==", tag, UNKNOWN_TYPE), "`same_type_as` of an object of this dynamic type"
        )
    return call.logical(compare("==", *tags))


def _null(call: IntrinsicCall) -> Value:
    """A generic procedure is chosen by the mold's type and rank."""
    with call.context.collect():
        mold = call.value("mold") if call.arguments else None
    return null(
        Descriptor(mold.type, mold.rank) if isinstance(mold, ArrayValue) else mold.type if mold else VOID
    )


def _on_device(call: IntrinsicCall) -> Value:
    answer = Intrinsic("on_device", (convert(call.scalar("devtype"), INT),), INT)
    return call.logical(compare("!=", answer, ZERO))


INQUIRY = {
    "kind": IntrinsicProcedure("x", lambda call: call.integer(long(kind_of(call.type_of("x"))))),
    "huge": IntrinsicProcedure("x", _huge),
    "tiny": _limit(lambda model: 2.0 ** (model.minexponent - 1)),
    "epsilon": _limit(lambda model: 2.0 ** (1 - model.digits)),
    "digits": _property("x", lambda kind: 8 * kind - 1, lambda model: model.digits),
    "precision": _property("x", lambda _: 0, lambda model: model.precision),
    "range": _property("x", _INTEGER_RANGES.__getitem__, lambda model: model.range),
    "radix": _property("x", lambda _: 2, lambda _: 2),
    "maxexponent": _property("x", lambda _: 0, lambda model: model.maxexponent),
    "minexponent": _property("x", lambda _: 0, lambda model: model.minexponent),
    "bit_size": IntrinsicProcedure(
        "i", lambda call: constant(8 * size_of(call.type_of("i")), call.type_of("i"))
    ),
    "storage_size": IntrinsicProcedure("a kind", _storage_size),
    "sizeof": IntrinsicProcedure("x", _bytes),
    "c_sizeof": IntrinsicProcedure("x", _bytes),
    "selected_real_kind": IntrinsicProcedure("p r radix", _selected_real_kind),
    "ieee_selected_real_kind": IntrinsicProcedure("p r radix", _selected_real_kind),
    "selected_int_kind": IntrinsicProcedure("r", _selected_int_kind),
    "selected_char_kind": IntrinsicProcedure("name", _selected_char_kind),
    "new_line": IntrinsicProcedure("a", lambda _: literal(b"\n")),
    "len": IntrinsicProcedure("string kind", _length),
    "size": IntrinsicProcedure("array dim kind", _size),
    "shape": IntrinsicProcedure("source kind", _shape),
    "rank": IntrinsicProcedure("a", lambda call: call.integer(long(rank_of(call.value("a"))))),
    "lbound": IntrinsicProcedure("array dim kind", _bounds),
    "ubound": IntrinsicProcedure("array dim kind", _bounds),
    "is_contiguous": IntrinsicProcedure(
        "array", lambda call: call.logical(is_contiguous(call.array("array")))
    ),
    "allocated": IntrinsicProcedure("array", _allocated),
    "associated": IntrinsicProcedure("pointer target", _associated),
    "present": IntrinsicProcedure("a", _present),
    "same_type_as": IntrinsicProcedure("a b", _same_type),
    "null": IntrinsicProcedure("mold", _null),
    "acc_on_device": IntrinsicProcedure("devtype", _on_device),
}
