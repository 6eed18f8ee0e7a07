"""Units inside object files.

Each object has one record in a section that is not loaded. The linker joins those sections, so a
program or a library holds the records of exactly the objects that went into it.
"""

import os
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import astuple, replace
from pathlib import Path
from typing import Any

from ...model.codec import decode, encode, with_text_replaced
from ...model.frozen import frozen
from ...model.ir.line_names import pack_names, unpack_names
from ...model.native.constants import PLANS_SECTION
from ...model.plans.manifest import Memory
from ...model.reports.findings import Code, Finding
from ...model.span import NOWHERE
from ..cache import key_of, stamp_of
from ..errors import BuildError
from ..release import fingerprint, object_format
from ..toolchain.compilers import Toolchain
from ..workspace import Workspace

SECTION = ".acc_emulate"
LINK_STEP = "the link"  # the name of a record that holds only the flags given there
_MOST_NAMED = 3

# This line must keep its form in every release, so that each can tell the others' objects from its own.
_HEADER = re.compile(rb"acc-emulate (?P<format>\S+) (?P<size>\d+) (?P<name>.*)\n")
_LIBRARY = re.compile(r"^\t(?:.* => )?(.+) \(0x[0-9a-f]+\)$", re.MULTILINE)


@frozen
class ObjectMetadata:
    name: str  # of the source file
    folder: Path  # where it was compiled, which its spans are relative to
    choices: Mapping[str, bool | Memory]
    unit: bytes = b""  # encoded, and left so until code is generated; empty if there is no device code
    names: bytes = b""  # those on each line of host code, for `PlanNotes`
    is_for_debugger: bool = False


def pack(record: ObjectMetadata) -> bytes:
    body = encode((record.name, str(record.folder), *astuple(record)[2:]))
    name = record.name.encode(errors="replace").replace(b"\n", b" ")
    return b"acc-emulate %s %d %s\n%s" % (object_format().encode(), len(body), name, body)


def unpack(section: bytes, holder: str) -> Iterator[ObjectMetadata]:
    position = 0
    while header := _HEADER.search(section, position):
        position = header.end() + int(header["size"])
        theirs, source = (header[part].decode(errors="replace") for part in ("format", "name"))
        if theirs != object_format():
            note = f"it was compiled by {theirs}, and this is {object_format()}"
            raise _to_rebuild(
                f"`{source}` in `{holder}` was compiled by another release of acc-emulate", note
            )
        try:
            name, folder, *rest = decode(section[header.end() : position], tuple)
            record = ObjectMetadata(name, Path(folder), *rest)
        except (ValueError, TypeError) as error:
            raise _to_rebuild(f"the device code of `{source}` in `{holder}` is damaged", str(error)) from None
        yield record


def _to_rebuild(message: str, note: str) -> BuildError:
    advice = "rebuild it, for example with `make clean` and `make`"
    return BuildError(Finding(Code.COMPILE_ERROR, message, NOWHERE, help=advice, notes=(note,)))


def told_apart(records: Sequence[ObjectMetadata]) -> list[ObjectMetadata]:
    """Sources of one name that were compiled in different folders get their whole paths."""
    folders: dict[str, set[Path]] = defaultdict(set)
    for record in records:
        folders[record.name].add(record.folder)

    def qualified(record: ObjectMetadata) -> ObjectMetadata:
        old, new = record.name, os.path.normpath(record.folder / record.name)
        names = {new if file == old else file: lines for file, lines in unpack_names(record.names).items()}
        unit = record.unit and with_text_replaced(record.unit, old, new)
        return replace(record, name=new, unit=unit, names=pack_names(names))

    return [
        qualified(each) if len(folders[each.name]) > 1 and each.name != LINK_STEP else each
        for each in records
    ]


def choices_of(records: Sequence[ObjectMetadata]) -> dict[str, Any]:
    """Fields of the `Configuration`, as the flags set them when a program was compiled."""
    return {name: value for record in records for name, value in record.choices.items()}


def lost_checks_warning(records: Sequence[ObjectMetadata]) -> str:
    """Empty unless some of a program's sources were compiled with checks and some without."""
    sources = [record for record in records if record.name != LINK_STEP]
    unchecked = [f"`{record.name}`" for record in sources if record.choices.get("checks") is False]
    if len(unchecked) in (0, len(sources)):
        return ""
    others = f" and {len(unchecked) - _MOST_NAMED} more" if len(unchecked) > _MOST_NAMED else ""
    return (
        "acc-emulate: warning: this program runs without access checks, because of what was compiled with "
        f"--fast: {', '.join(unchecked[:_MOST_NAMED])}{others}; compile that again without it\n"
    )


def embed(record: ObjectMetadata, plain: Path, result: Path, toolchain: Toolchain) -> None:
    """Copies an object file, adding a record."""
    contents = result.with_name("record")
    contents.write_bytes(pack(record))
    command = [toolchain.tool("objcopy"), f"--add-section={SECTION}={contents}", str(plain), str(result)]
    toolchain.execute(command).check_returncode()
    contents.unlink()


def embed_plans(plans: Path, linked: Path, toolchain: Toolchain) -> None:
    """A program or library then runs with no file of ours."""
    result = toolchain.execute([toolchain.tool("objcopy"), f"--add-section={PLANS_SECTION}={plans}", linked])
    result.check_returncode()


def gather(program: Path, workspace: Workspace) -> tuple[ObjectMetadata, ...]:
    """The records of a program's shared libraries, then its own."""
    cache = workspace.cache
    files = [*_shared_libraries(program, workspace), program]
    key = key_of("records", fingerprint("driver", "model"), [stamp_of(file) for file in files])
    records = cache.recall(key, list[ObjectMetadata])
    if records is None:
        records = [record for file in files for record in unpack(_section_of(file), file.name)]
        cache.remember(key, records, {}, ())
    return tuple(records)


def _shared_libraries(program: Path, workspace: Workspace) -> list[Path]:
    """At the link, the loader may not yet have been told of the folders that the linker was."""
    toolchain = workspace.toolchain
    folders = [toolchain.environment.get("LD_LIBRARY_PATH", ""), *workspace.flags.library_folders]
    searching = replace(
        toolchain, environment={**toolchain.environment, "LD_LIBRARY_PATH": ":".join(filter(None, folders))}
    )
    listing = searching.execute([toolchain.tool("ldd"), program], workspace.folder).stdout
    return [path for name in _LIBRARY.findall(listing) if (path := workspace.folder / name).is_file()]


def _section_of(file: Path) -> bytes:
    from elftools.elf.elffile import ELFFile

    with file.open("rb") as stream:
        section = ELFFile(stream).get_section_by_name(SECTION)
        return bytes(section.data()) if section else b""
