"""The functions of the C library, and the builtins behind its macros, that device code may call."""

import math
import os
from collections.abc import Sequence
from functools import cache

from ...model.directives.words import Query
from ...model.frozen import frozen
from ...model.ir.expressions import (
    Assign,
    Binary,
    Call,
    Compound,
    Constant,
    Convert,
    Expression,
    Intrinsic,
    Name,
    Text,
    Variable,
)
from ...model.ir.statements import Declare, Evaluate, Stop
from ...model.ir.traversal import walk
from ...model.ir.types import (
    CHAR,
    DOUBLE,
    FLOAT,
    INT,
    LONG,
    SIZE,
    VOID,
    Complex,
    Integer,
    Pointer,
    Real,
    Type,
)
from ...model.span import Span
from ..core.openmp import QUERIES
from .conversions import binary, common_type, convert, is_arithmetic, promote, promoted

LONG_DOUBLE = Real(16)
NOTHING = Convert(Constant(0, INT), VOID)
_ABORTED = 134  # the exit status of a process that calls `abort`
_PRECISIONS = {"": DOUBLE, "f": FLOAT, "l": LONG_DOUBLE}

# A signature's first letter is the result: real, complex, int, long, and Real or Int for a pointer to one.
_MATHEMATICS = {
    "rr": "acos acosh asin asinh atan atanh cbrt ceil cos cosh erf erfc exp exp2 exp10 expm1 fabs floor "
    "j0 j1 lgamma log log10 log1p log2 logb nearbyint rint round sin sinh sqrt tan tanh tgamma trunc y0 y1",
    "rrr": "atan2 copysign fdim fmax fmin fmod hypot nextafter pow remainder",
    "rrrr": "fma",
    "rri": "ldexp scalbn",
    "rrl": "scalbln",
    "rir": "jn yn",
    "ir": "ilogb",
    "lr": "llrint llround lrint lround",
    "rrI": "frexp",
    "rrR": "modf",
    "rrrI": "remquo",
    "vrRR": "sincos",
    "rc": "cabs carg cimag creal",
    "cc": "cacos cacosh casin casinh catan catanh ccos ccosh cexp clog conj cproj csin csinh csqrt "
    "ctan ctanh",
    "ccc": "cpow",
}
_CLASSIFIERS = {"isnan", "isinf", "isfinite", "signbit"}
_ORDERINGS = {"isgreater": ">", "isgreaterequal": ">=", "isless": "<", "islessequal": "<="}
_SPECIAL_VALUES = {"huge_val": math.inf, "inf": math.inf, "nan": math.nan}


@frozen
class _Function:
    intrinsic: str
    result: Type
    parameters: tuple[Type, ...]


@cache
def _functions() -> dict[str, _Function]:
    memory, unsigned = Pointer(VOID), Integer(4, signed=False)
    table = {
        "abs": _Function("abs", INT, (INT,)),
        **dict.fromkeys(("labs", "llabs", "imaxabs"), _Function("abs", LONG, (LONG,))),
        "acc_on_device": _Function("on_device", INT, (INT,)),
        **{name: _Function(query.value, INT, ()) for name, query in QUERIES.items()},
        "omp_set_num_threads": _Function(Query.SET_THREADS.value, VOID, (INT,)),
        "malloc": _Function("malloc", memory, (SIZE,)),
        "free": _Function("free", VOID, (memory,)),
        "memcpy": _Function("memcpy", memory, (memory, memory, SIZE)),
        "memmove": _Function("c_memmove", memory, (memory, memory, SIZE)),
        "memcmp": _Function("c_memcmp", INT, (memory, memory, SIZE)),
        "strlen": _Function("c_strlen", SIZE, (Pointer(CHAR),)),
        "strcmp": _Function("c_strcmp", INT, (memory, memory)),
        "memchr": _Function("c_memchr", memory, (memory, INT, SIZE)),
        "memset": _Function("memset", memory, (memory, INT, SIZE)),
    }
    for name in ("popcount", "clz", "ctz", "ffs", "parity"):
        for suffix, type in (("", unsigned), ("l", SIZE), ("ll", SIZE)):
            table[f"__builtin_{name}{suffix}"] = _Function(f"c_{name}", INT, (type,))
    for suffix, real in _PRECISIONS.items():
        letters: dict[str, Type] = {"r": real, "c": Complex(real), "i": INT, "l": LONG, "v": VOID}
        letters |= {"R": Pointer(real), "I": Pointer(INT)}
        for signature, names in _MATHEMATICS.items():
            result, *parameters = (letters[letter] for letter in signature)
            for name in names.split():
                intrinsic = f"c_{name}" if "c" in signature else name + suffix
                table[name + suffix] = _Function(intrinsic, result, tuple(parameters))
    return table


def library_call(name: str, arguments: Sequence[Expression], span: Span) -> Expression | None:
    """None if the device's library has no such function. Array arguments must have decayed."""
    bare = name.removeprefix("__builtin_")
    if name == "omp_is_initial_device":
        return Constant(0, INT)
    function = _functions().get(name) or _functions().get(bare)
    if function and len(function.parameters) == len(arguments):
        converted = tuple(map(convert, arguments, function.parameters))
        return Intrinsic(function.intrinsic, converted, function.result, span)
    if (name != bare or name.startswith("nan")) and (value := _builtin(bare, arguments)):
        return value
    if value := _output(bare, arguments, span):
        return value
    if arguments and all(is_arithmetic(argument.type) for argument in arguments):
        return _classification(bare, [_as_real(argument) for argument in arguments], span)
    return None


def _as_real(value: Expression) -> Expression:
    return value if isinstance(value.type, Real) else convert(value, DOUBLE)


def _builtin(name: str, arguments: Sequence[Expression]) -> Expression | None:
    for stem, number in _SPECIAL_VALUES.items():
        if name.startswith(stem) and name.removeprefix(stem) in _PRECISIONS:
            return Constant(number, _PRECISIONS[name.removeprefix(stem)])
    match name, arguments:
        case "expect" | "expect_with_probability", [value, *hints]:
            return _after(hints, convert(value, LONG))
        case "assume_aligned", [value, *hints]:
            return _after(hints, value)
        case "prefetch" | "unreachable", _:
            return _after(arguments, NOTHING)
        case "constant_p" | "is_constant_evaluated", _:
            return Constant(0, INT)
        case "complex", [real, imaginary] if isinstance(real.type, Real):
            return Intrinsic("c_complex", (real, convert(imaginary, real.type)), Complex(real.type))
    return None


def _after(hints: Sequence[Expression], value: Expression) -> Expression:
    """The operands of a hint matter only for their side effects."""
    for hint in hints:
        if any(isinstance(node, Assign | Call) for node in walk(hint)):
            value = Binary(",", hint, value, value.type)
    return value


def _classification(name: str, arguments: Sequence[Expression], span: Span) -> Expression | None:
    match name, arguments:
        case _, [value] if name in _CLASSIFIERS:
            return Intrinsic(name, (value,), INT, span)
        case "finite" | "finitef" | "isnanf" | "isinff", [value]:
            return Intrinsic("isfinite" if name.startswith("f") else name[:-1], (value,), INT, span)
        case "isinf_sign" | "isnormal", [value]:
            return Intrinsic(f"c_{name}", (value,), INT, span)
        case "fpclassify", [*classes, value] if len(classes) == 5:
            return Intrinsic("c_fpclassify", (*(convert(each, INT) for each in classes), value), INT, span)
        case _, [left, right] if name in _ORDERINGS:
            return binary(_ORDERINGS[name], left, right)
        case "isunordered" | "islessgreater", [left, right]:
            type = common_type(left.type, right.type)
            return Intrinsic(f"c_{name}", (convert(left, type), convert(right, type)), INT, span)
    return None


def _output(name: str, arguments: Sequence[Expression], span: Span) -> Expression | None:
    match name, arguments:
        case ("printf", [format, *values]) | ("__printf_chk", [_, format, *values]):
            return _printf(format, values, span)
        case "putchar", [letter]:
            code = Variable("letter", INT, span, artificial=True)
            steps = (
                Declare(code, convert(letter, INT), span),
                Evaluate(_printf(Text(b"%c"), [Name(code)], span), span),
            )
            return Compound(steps, convert(convert(Name(code), Integer(1, signed=False)), INT))
        case "puts", [text]:
            return _printf(Text(b"%s\n"), [text], span)
        case "__assert_fail", [text, file, line, function]:
            format = Text(b"%s:%u: %s: Assertion `%s' failed.\n")
            return Binary(",", _printf(format, [file, line, function, text], span), _abort(span), VOID)
        case "abort" | "trap", []:
            return _abort(span)
    return None


def stop_for_exception(span: Span) -> Expression:
    """Nothing on a device can catch it."""
    message = Text(os.fsencode(f"{span.file}:{span.line}: device code threw an exception"))
    return Binary(",", _printf(Text(b"%s\n"), [message], span), _abort(span), VOID)


def _abort(span: Span) -> Expression:
    return Compound((Stop(Constant(_ABORTED, INT), span),), NOTHING)


def _printf(format: Expression, values: Sequence[Expression], span: Span) -> Expression:
    arguments = (convert(format, Pointer(CHAR)), *map(default_promotion, values))
    return Intrinsic("printf", arguments, INT, span)


def default_promotion(value: Expression) -> Expression:
    """What becomes of an argument that no prototype describes."""
    value = promote(value)
    return convert(value, DOUBLE if value.type == FLOAT else promoted(value.type))
