"""Finding cases, and reading their `case.toml`."""

import tomllib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import field, fields, replace
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

from ...model.frozen import frozen
from ...model.plans.manifest import Device
from ...model.reports.findings import Code
from ...model.reports.report import Status
from ..comparing.outputs import Likeness
from ..errors import UsageError
from ..sources import language_of
from ..workspace import code_named, one_of

CASE_FILE = "case.toml"
FORMAT_VERSION = 1
_BUG, _FIXED = "bug", "fixed"
_FOR_READERS = frozenset({"title", "source", "why", "gcc_notices", "fixable"})
_TYPE_NAMES = {
    str: "a string",
    bool: "true or false",
    float: "a number",
    list: "a list of strings",
    dict: "a table",
}


@frozen
class Run:
    """One run of a case. Apart from `name`, each field is a key of `case.toml`."""

    name: str = "run"
    sources: list[str] = field(default_factory=list)
    profile: str = "nvhpc"
    options: list[str] = field(default_factory=list)
    arguments: list[str] = field(default_factory=list)
    stdin: str = ""
    environment: dict[str, str] = field(default_factory=dict)
    timeout: float = 120.0
    fast: bool = False
    devices: list[str] = field(default_factory=lambda: [str(device) for device in Device])
    ignore_lines: list[str] = field(default_factory=list)
    tolerance: float = 0.0
    stable_output: bool = True

    # What the author claims, which `--update` cannot change. An empty one claims nothing.
    finding: list[str] = field(default_factory=list)  # any of these; with none, the run must be clean
    variable: str = ""
    stdout: str = ""
    status: str = ""

    @property
    def claimed_codes(self) -> set[Code]:
        return set(map(code_named, self.finding))


@frozen
class Case:
    name: str
    folder: Path
    runs: tuple[Run, ...] = ()
    fault: str = ""  # why its `case.toml` cannot be used


def find_cases(root: Path, patterns: Sequence[str] = ()) -> list[Case]:
    if not root.is_dir():
        raise UsageError(f"there is no folder `{root}`")
    folders = sorted(path.parent for path in root.rglob(CASE_FILE))
    if not folders:
        raise UsageError(
            f"`{root}` holds no case; give each program a folder with a {CASE_FILE}, which may be empty, "
            "and store its report with `--update`"
        )
    names = {
        folder: str(folder.relative_to(root)) if folder != root else root.resolve().name for folder in folders
    }
    chosen = [
        folder
        for folder in folders
        if any(fnmatch(names[folder], each) or fnmatch(folder.name, each) for each in patterns or ["*"])
    ]
    if not chosen:
        raise UsageError(f"no case in `{root}` matches {' or '.join(patterns)}")
    return [_load(names[folder], folder.absolute()) for folder in chosen]


def _load(name: str, folder: Path) -> Case:
    try:
        document = tomllib.loads((folder / CASE_FILE).read_text(encoding="utf-8-sig"))
        return Case(name, folder, tuple(_runs(document, folder)))
    except (OSError, ValueError, UsageError) as error:
        return Case(name, folder, fault=f"{CASE_FILE}: {error}")


def _runs(document: dict[str, Any], folder: Path) -> Iterator[Run]:
    if (version := document.pop("version", FORMAT_VERSION)) != FORMAT_VERSION:
        raise ValueError(f"this release reads cases of version {FORMAT_VERSION}, not {version}")
    tables = _checked("runs", document.pop("runs", {}), dict) or {"": {}}
    for name, table in tables.items():
        keys = {**document, **_checked(f"runs.{name}", table, dict)}
        fixed_stdout = _checked("fixed_stdout", keys.pop("fixed_stdout", ""), str)
        run = _run(keys)
        sources = run.sources or _sources_in(folder)
        if not sources:
            raise ValueError("the case has no source file")
        if run.sources or not {_BUG, _FIXED} <= set(map(_variant, sources)):
            yield replace(run, name=name or run.name, sources=sources)
        else:
            bug = replace(run, stable_output=keys.get("stable_output", False))
            yield _half(bug, name, _BUG, sources)
            yield _half(
                replace(run, finding=[], variable="", status="", stdout=fixed_stdout, stable_output=True),
                name,
                _FIXED,
                sources,
            )


def _half(run: Run, name: str, variant: str, sources: Sequence[str]) -> Run:
    """A pair's two programs share the sources that belong to neither."""
    other = _FIXED if variant == _BUG else _BUG
    if variant == _BUG and not run.finding:
        raise ValueError("a pair must name its bug's `finding`")
    return replace(
        run,
        name=f"{name}/{variant}".lstrip("/"),
        sources=[each for each in sources if _variant(each) != other],
    )


def _variant(source: str) -> str:
    return Path(Path(source).parts[0]).stem


def _sources_in(folder: Path) -> list[str]:
    inner_cases = {path.parent for path in folder.rglob(CASE_FILE)} - {folder}
    files = (path for path in sorted(folder.rglob("*")) if inner_cases.isdisjoint(path.parents))
    return [str(path.relative_to(folder)) for path in files if language_of(path.name) and path.is_file()]


def _run(keys: Mapping[str, Any]) -> Run:
    types = {each.name: type(getattr(Run(), each.name)) for each in fields(Run) if each.name != "name"}
    for key in keys:
        one_of(key, [*types, *_FOR_READERS, "fixed_stdout", "runs"], "key")
    run = Run(**{key: _checked(key, value, types[key]) for key, value in keys.items() if key in types})
    for code in run.finding:
        code_named(code)
    for device in run.devices:
        one_of(device, Device, "device")
    one_of(run.status or Status.OK, Status, "status")
    Likeness(run.ignore_lines, run.tolerance)
    return replace(run, environment={name: str(value) for name, value in run.environment.items()})


def _checked(key: str, value: Any, wanted: type) -> Any:
    value = float(value) if wanted is float and type(value) is int else value
    has_other_items = isinstance(value, list) and not all(isinstance(each, str) for each in value)
    if type(value) is not wanted or has_other_items:
        raise ValueError(f"`{key}` must be {_TYPE_NAMES[wanted]}")
    return value
