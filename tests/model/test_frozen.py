import pickle
from dataclasses import FrozenInstanceError, field, replace

import pytest

from acc_emulate.model.frozen import frozen
from acc_emulate.model.ir.types import INT, Pointer


@frozen
class Sample:
    name: str
    size: int = 1
    parts: tuple[int, ...] = field(default_factory=tuple)
    line: int = field(default=0, compare=False, repr=False)


@frozen
class Empty:
    pass


def test_it_behaves_as_a_frozen_dataclass():
    sample = Sample("a", line=3)
    assert (sample.name, sample.size, sample.parts, sample.line) == ("a", 1, (), 3)
    assert {sample, Sample("a"), Empty(), Empty()} == {sample, Empty()}
    assert replace(sample, size=2) == Sample("a", 2) != sample != ("a", 1, ())
    assert repr(sample) == "Sample(name='a', size=1, parts=())"
    assert pickle.loads(pickle.dumps(Pointer(INT))) == Pointer(INT)
    with pytest.raises(FrozenInstanceError):
        sample.size = 2
    with pytest.raises(TypeError, match="name"):
        Sample()
