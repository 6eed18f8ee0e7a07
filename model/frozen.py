"""`@frozen` means `@dataclass(frozen=True, slots=True)`, but compiles each method when it is first called.

`dataclass` compiles six methods as it defines a class. For our hundreds of classes, that would be a fifth
of the time from an edit of a small program to its result.
"""

from collections.abc import Callable
from dataclasses import MISSING, FrozenInstanceError, dataclass, field, fields
from typing import Any, TypeVar, dataclass_transform

T = TypeVar("T")
_Names = dict[str, Any]  # the globals of a method


@dataclass_transform(frozen_default=True, field_specifiers=(field,))
def frozen(kind: type[T]) -> type[T]:
    kind.__doc__ = kind.__doc__ or kind.__name__  # or `dataclass` takes long to make one up
    kind = dataclass(kind, init=False, repr=False, eq=False, slots=True)
    deferred = {name: _Deferred(name, write) for name, write in _WRITERS.items()}
    shared = {"__setattr__": _refuse, "__delattr__": _refuse, "__reduce__": _reduce}
    for name, method in (deferred | shared).items():
        if name not in vars(kind):
            setattr(kind, name, method)
    return kind


class _Deferred:
    """Stands in for a method until it is looked up."""

    def __init__(self, name: str, write: Callable[[Any, _Names], str]) -> None:
        self._name = name
        self._write = write

    def __get__(self, instance: object, kind: type) -> Any:
        names: _Names = {"MISSING": MISSING}
        exec(f"def {self._name}{self._write(kind, names)}", names)
        method = names[self._name]
        method.__qualname__ = f"{kind.__qualname__}.{self._name}"
        setattr(kind, self._name, method)
        return method.__get__(instance, kind)


def _init(kind: Any, names: _Names) -> str:
    parameters, steps = ["self"], []
    for each in fields(kind):
        name, has_factory = each.name, each.default_factory is not MISSING
        names[f"_set_{name}"] = vars(kind)[name].__set__
        names[f"_default_{name}"] = each.default_factory if has_factory else each.default
        if has_factory:
            parameters.append(f"{name}=MISSING")
            steps.append(f"_set_{name}(self, _default_{name}() if {name} is MISSING else {name})")
        else:
            parameters.append(name if each.default is MISSING else f"{name}=_default_{name}")
            steps.append(f"_set_{name}(self, {name})")
    steps += ["self.__post_init__()"] * hasattr(kind, "__post_init__")
    return f"({', '.join(parameters)}): {'; '.join(steps) or 'pass'}"


def _eq(kind: Any, names: _Names) -> str:
    same = f"{_compared(kind, 'self')} == {_compared(kind, 'other')}"
    return f"(self, other): return {same} if other.__class__ is self.__class__ else NotImplemented"


def _hash(kind: Any, names: _Names) -> str:
    return f"(self): return hash({_compared(kind, 'self')})"


def _repr(kind: Any, names: _Names) -> str:
    shown = ", ".join(f"{each.name}={{self.{each.name}!r}}" for each in fields(kind) if each.repr)
    return f"(self): return f'{kind.__qualname__}({shown})'"


def _compared(kind: Any, owner: str) -> str:
    return f"({''.join(f'{owner}.{each.name},' for each in fields(kind) if each.compare)})"


def _refuse(self: object, name: str, *value: object) -> None:
    raise FrozenInstanceError(f"cannot change field {name!r}")


def _reduce(self: Any) -> tuple[type, tuple[object, ...]]:
    return type(self), tuple(getattr(self, each.name) for each in fields(self))


_WRITERS = {"__init__": _init, "__eq__": _eq, "__hash__": _hash, "__repr__": _repr}
