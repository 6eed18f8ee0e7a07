import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from acc_emulate.model.dialects.openacc import tables
from acc_emulate.model.dialects.parser import parse_directive
from acc_emulate.model.directives.text import DirectiveText
from acc_emulate.model.directives.words import Word
from acc_emulate.model.reports.findings import Code, FindingError
from acc_emulate.model.span import Language, Span

C, CPP, FORTRAN = Language.C, Language.CPP, Language.FORTRAN
seeded = settings(max_examples=150, derandomize=True, deadline=None, database=None)


def parse(text, language=C, **options):
    return parse_directive(DirectiveText(text, ((0, Span("x", 1, 1)),)), language, **options)


def show_reference(reference):
    def show(subscript):
        parts = [subscript.first, subscript.second] if subscript.is_range else [subscript.first]
        parts += [subscript.stride] if subscript.stride else []
        return "<" + "|".join(part.text if part else "" for part in parts) + ">"

    return reference.base + "".join(map(show, reference.subscripts))


def show(directive):
    """The directive in one notation for all languages, with subscripts as `<first|second>`."""
    words = ["end"] * directive.is_end + [directive.name]
    for clause in directive.clauses:
        parts = [*sorted(clause.modifiers), *filter(None, [clause.operator]), *clause.names]
        parts += [f"{value.key}={value.text}" if value.key else value.text for value in clause.values]
        parts += map(show_reference, clause.references)
        words.append(f"{clause.word}({';'.join(parts)})" if parts else clause.word)
    return " ".join(words)


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        (C, "data pcopy(a[0:n], b[:n]), present_or_create(c)", "data copy(a<0|n>;b<|n>) create(c)"),
        (C, "data copy(rows[i][0:n], m[0:n][0:k], m[N][N])", "data copy(rows[i]<0|n>;m<0|n><0|k>;m<N><N>)"),
        (C, "data copy(s[i] . p -> q[c ? 1 : 2 : f(x, y)])", "data copy(s[i].p->q<c ? 1 : 2|f(x, y)>)"),
        (
            C,
            "data copy(*p, (*q)[0:n], r[(unsigned int) i].x)",
            "data copy(p<|1>;(*q)<0|n>;r[(unsigned int)i].x)",
        ),
        (C, "data copy(always, capture: a) create(zero: b)", "data copy(always;capture;a) create(zero;b)"),
        (C, "update self(a) device(b) if(c == ')') async", "update host(a) device(b) if(c == ')') async"),
        (C, "wait", "wait wait"),
        (C, "wait(devnum: a ? 0 : 1 : queues: 2, q) async(3)", "wait wait(devnum=a ? 0 : 1;2;q) async(3)"),
        (C, "loop gang(dim:2, static:*) vector(length:8)", "loop gang(dim=2;static=*) vector(8)"),
        (C, "loop collapse(force:2) reduction(&&:a,b)", "loop collapse(force=2) reduction(&&;a;b)"),
        (C, "kernels loop tile(*, 8) self", "kernels loop tile(*;8) self"),
        (C, 'routine(f) seq bind("G") nohost', 'routine routine(f) seq bind("G") nohost'),
        (C, "set device_type(acc_device_nvidia)", "set device_type(nvidia)"),
        (C, "atomic capture if(x)", "atomic capture if(x)"),
        (C, "compare all", "compare all"),
        (C, "parallel async(1) dtype(radeon) async(2) dtype(*) async(3)", "parallel async(3)"),
        (C, "parallel num_gangs(1) dtype(*) async dtype(host,NVIDIA) wait", "parallel num_gangs(1) wait"),
        (C, "loop seq collapse(2) device_type(nvidia) gang", "loop collapse(2) gang"),
        (
            CPP,
            "data copy(this->v[N::lo:N::n], ::g, A<int>::b)",
            "data copy(this->v<N::lo|N::n>;::g;A<int>::b)",
        ),
        (CPP, "parallel num_gangs(f<1, 2>(), 1'000, a < b)", "parallel num_gangs(f<1, 2>();1'000;a < b)"),
        (CPP, "data copy(v.data ()[0:v.size()])", "data copy(v.data()<0|v.size()>)"),
        (CPP, "loop gang(dim::x) vector(ns::n)", "loop gang(dim::x) vector(ns::n)"),
        (FORTRAN, "DATA COPY(G % B(1)%U(1:N, :), /Blk/, Q(:)%Y)", "data copy(g%b(1)%u<1|n><|>;/blk/;q(:)%y)"),
        (FORTRAN, "update host(a(::2, k)) if(s == 'A:)')", "update host(a<||2><k>) if(s == 'A:)')"),
        (FORTRAN, "loop reduction(.NEQV.:l) reduction(ior:i)", "loop reduction(!=;l) reduction(|;i)"),
        (FORTRAN, "EndParallel\tLoop", "end parallel loop"),
    ],
)
def test_standard_directives(language, text, expected):
    directive, findings = parse(f"acc {text}", language)
    assert (show(directive), findings) == (expected, ())


def test_golden_comparison_has_its_own_sentinel():
    assert show(parse("nvidia compare(a[0:n])")[0]) == "compare golden(a<0|n>)"


@pytest.mark.parametrize(
    ("language", "marked", "advice"),
    [
        (C, "«paralel» loop", "`parallel`"),
        (C, "«enter_data» copyin(a)", "`enter data`"),
        (C, "parallel «for»", "`loop`"),
        (C, "parallel «lop» gang", "`loop`"),
        (C, "parallel loop «copyinn»(a)", "`copyin`"),
        (C, "parallel loop «GANG»", "`gang`"),
        (C, "parallel «gang»", "`parallel loop`"),
        (C, "enter data «copy»(a)", "did you mean `copyin`"),
        (C, "«end» parallel", "braces"),
        (C, "«copyin»(a)", "continues"),
        (C, "«update» async", "`device`"),
        (C, "data copy«(»a[0:n]", "`)`"),
        (C, "data copy(a[0:n«)»", "`]`"),
        (C, "data copy(a«(0:n)»)", "a[0:n]"),
        (C, "data copy(a «b»)", "comma"),
        (C, "data copy(a[«0:n:2»])", "stride"),
        (C, "data copyin(«readonyl»: a)", "`readonly`"),
        (C, "data «copy»", ""),
        (C, "data copy(a) «{»", "next line"),
        (C, "loop reduction(«sum»)", "reduction(+:sum)"),
        (C, "loop seq «gang»", "one"),
        (C, "loop gang(«dims»:2)", "`dim`"),
        (C, "loop collapse(«0»)", ""),
        (C, "parallel if(a) «if»(b)", "one"),
        (C, "parallel default(«presnet»)", "`present`"),
        (C, "parallel dtype(nvidia) «copy»(a)", "in front"),
        (C, "routine gang «vector»", "one"),
        (C, "atomic read «write»", "one"),
        (FORTRAN, "«end paralel»", "`end parallel`"),
        (FORTRAN, "end data «copy(a)»", ""),
        (FORTRAN, "data copy(a«[1:n]»)", "a(1:n)"),
        (FORTRAN, "loop reduction(«&»:x)", "`iand`"),
    ],
)
def test_fault_is_marked_and_advised(language, marked, advice):
    with pytest.raises(FindingError) as caught:
        parse("acc " + re.sub("[«»]", "", marked), language)
    finding = caught.value.finding
    start, end = marked.index("«"), marked.index("»") - 1
    assert finding.code is Code.INVALID_DIRECTIVE
    assert finding.span.column + finding.span.length == 5 + end
    assert finding.span.column in ({5 + start} if start else {1, 5})
    assert advice in finding.help


def test_stray_continuation_points_at_both_lines():
    text = DirectiveText("acc parallel copy(a) loop", ((0, Span("x", 7, 3)), (21, Span("x", 8, 9))))
    with pytest.raises(FindingError) as caught:
        parse_directive(text, FORTRAN)
    finding = caught.value.finding
    assert (finding.span, finding.related[0].span.line) == (Span("x", 8, 9, 4), 7)


@pytest.mark.parametrize(
    ("language", "text", "standard_form"),
    [
        (C, "parallel loop gang(g)", "num_gangs(g)"),
        (C, "parallel loop vector(64)", "vector_length(64)"),
        (C, "data create(a[0:n]) copyout(a[0 : n])", "copyout(a[0:n])"),
        (FORTRAN, "data copyin(a) copyout(a(1:n))", "copy(a(1:n))"),
        (C, "routine", "routine seq"),
        (C, "data if(x)", "copy"),
        (FORTRAN, "end loop", "remove"),
        (FORTRAN, "loop vector shortloop", "remove"),
    ],
)
def test_extension_shows_its_standard_form(language, text, standard_form):
    (finding,) = parse(f"acc {text}", language)[1]
    assert finding.code is Code.NONPORTABLE
    assert standard_form in finding.help


@pytest.mark.parametrize(
    "text",
    [
        "kernels loop gang(4) vector(32)",
        "parallel loop gang(static:4) copy(s) reduction(+:s) present(a) private(a)",
        "enter data copyin(s.p[0:n]) attach(s.p) create(p) copyin(p[0:n])",
        "data copyin(a[0:n]) copyout(a[n:n])",
        "update host(a) device(a)",
        "data default(present)",
    ],
)
def test_look_alike_of_an_extension_is_silent(text):
    assert parse(f"acc {text}")[1] == ()


def test_routine_without_level_is_sequential():
    assert parse("acc routine")[0].find(Word.SEQ)


FORTRAN_CLAUSES = [
    "gang", "worker", "vector", "independent", "collapse(2)", "async(q+1)", "wait", "if(n>0)", "self",
    "copy(a(1:n,:))", "copyin(readonly:b)", "present_or_create(g%u)", "reduction(max:e)", "private(t)",
    "default(present)", "vector_length(64)", "num_gangs(2,n)",
]  # fmt: skip


@seeded
@given(st.lists(st.sampled_from(FORTRAN_CLAUSES), unique=True), st.randoms(use_true_random=True))
def test_case_and_blanks_mean_nothing_in_fixed_form(clauses, random):
    tidy = " ".join(["parallel loop", *clauses])
    untidy = "".join(random.choice([c, c.upper(), f" {c}"]) for c in tidy.replace(" ", ""))
    assert show(parse(f"ACC{untidy}", FORTRAN, fixed_form=True)[0]) == show(parse(f"acc {tidy}", FORTRAN)[0])


TOKENS = [*map(str, Word), *"()[]{},:?*%./<>'\"& ", "::", "->", "a", "1", "é", "İ", "devnum:", "(a)", "zero:"]


@settings(seeded, max_examples=600)
@given(
    st.sampled_from([*tables.CLAUSES, "end", ""]),
    st.lists(st.sampled_from(TOKENS)),
    st.sampled_from(Language),
)
def test_any_text_parses_or_gets_a_finding_inside_it(name, tokens, language):
    text = f"acc {name} " + "".join(tokens)
    try:
        span = parse(text, language)[0].span
    except FindingError as error:
        span = error.finding.span
    assert 1 <= span.column <= len(text) + 1
