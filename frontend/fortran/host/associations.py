"""The names that ASSOCIATE, SELECT TYPE and SELECT RANK bring in around directives."""

from dataclasses import replace

from ....model.findings import FindingError
from ..lowering.context import FileState
from ..lowering.references import actual_of
from ..names.scopes import Scope, Symbol
from ..reading.constructs import Arm, Nest
from ..reading.excerpts import Excerpt
from ..reading.parser import parse_expression


def _names_polymorphic(file: FileState, scope: Scope, selector: Excerpt) -> bool:
    try:
        return actual_of(file.probe(scope), parse_expression(selector)).argument.is_polymorphic
    except FindingError:
        return False


def _add_ranked(file: FileState, inner: Scope, item: Excerpt, guard: Excerpt) -> None:
    """The assumed-rank dummy anew, with the rank that the arm is for."""
    assert inner.host
    name, selector = item.partition("=>")
    dummy = inner.host.find((selector or name).text, Symbol)
    if not dummy or not guard.starts("rank"):
        return
    shape = dummy.shape
    if guard.starts("rank("):
        rank = guard.after("rank").take_group()[0]
        bounds = "*" if rank.text == "*" else ",".join(":" * file.probe(inner.host).known(rank))
        shape = Excerpt.of_text(bounds, name.span) if bounds else None
    type = dummy.type or dummy.scope.implicit_type(dummy.name, dummy.span)
    inner.declared.symbols[name.text] = replace(
        dummy, name=name.text, shape=shape, type=type, attributes=dummy.attributes - {"optional"}
    )


def scope_of_arm(file: FileState, scope: Scope, nest: Nest, arm: Arm) -> Scope:
    keyword, rest = Excerpt.of(nest.head).take("associate|selecttype|selectrank")
    if not keyword:
        return scope
    inner = scope.construct()
    if keyword == "selectrank":
        _add_ranked(file, inner, rest.take_group()[0], Excerpt.of(arm.head))
        return inner
    for item in rest.take_group()[0].items():
        name, selector = item.partition("=>")
        symbol = inner.add(name.text, name.span)
        symbol.selector = selector or name
        if _names_polymorphic(file, scope, symbol.selector):
            symbol.attributes.add("polymorphic")
        guard, type = Excerpt.of(arm.head).take(r"(?:type|class)is(?=\()")
        if guard:
            symbol.attributes.discard("polymorphic")
            symbol.type = Excerpt.of_text(f"{guard[:-2]}({type.take_group()[0].written})", name.span)
    return inner
