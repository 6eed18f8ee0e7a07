"""Finding and running the host's compilers."""

import os
import re
import shlex
import shutil
import signal
import subprocess
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path

from ...model.frozen import frozen
from ...model.span import Language
from ..cache import stamp_of
from ..errors import UsageError, blame_full_disk

Command = tuple[str, ...]

COMPILER_VARIABLES = {Language.FORTRAN: "FC", Language.C: "CC", Language.CPP: "CXX"}
GNU_NAMES = {Language.FORTRAN: "gfortran", Language.C: "gcc", Language.CPP: "g++"}
STAND_INS = {Language.FORTRAN: "acc-fortran", Language.C: "acc-cc", Language.CPP: "acc-c++"}
VENDOR_NAMES = {
    **dict.fromkeys(("nvfortran", "pgfortran", "pgf90", "pgf95", "pgf77"), Language.FORTRAN),
    **dict.fromkeys(("nvc", "pgcc"), Language.C),
    **dict.fromkeys(("nvc++", "pgc++", "pgCC"), Language.CPP),
}
VENDOR_MARK = ".acc-emulate"  # lies beside our commands of those names
_OUR_NAMES = {name: language for language, name in STAND_INS.items()} | VENDOR_NAMES
SEARCH_VARIABLES = ("CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH", "LIBRARY_PATH")
_MISSING_TOOL = re.compile(r"fatal error: cannot (?:execute|find) ['‘](as|ld|cc1|cc1plus|f951)['’]")
_OUT_OF_MEMORY = re.compile(r"^Killed$|Killed signal terminated|out of memory allocating|memory exhausted")
_PACKAGES = {"cc1": "gcc", "cc1plus": "g++", "f951": "gfortran"}
WRAPPER_PREFIXES = ("MPICH_", "OMPI_", "I_MPI_")


@frozen
class Toolchain:
    environment: Mapping[str, str]
    # Beneath make, CMake or an MPI wrapper, FC and its kin lead back to us.
    follows_build_variables: bool = True

    def compiler(self, language: Language) -> Command:
        usual = COMPILER_VARIABLES[language]
        variables = [f"ACC_EMULATE_{usual}", *([usual] if self.follows_build_variables else [])]
        for variable in variables:
            try:
                words = shlex.split(self.environment.get(variable, ""))
            except ValueError as error:
                raise UsageError(f"in {variable}: {error}") from error
            if words and not any(map(self._is_stand_in, words)):
                return self._named_by(variable, words, language)
        return (_search(GNU_NAMES[language], self._path),)

    def detached(self, language: Language) -> Command:
        """The compiler, with our environment in the command, for those who run it without `execute`."""
        changes = [
            f"{name}={value}" for name, value in self.environment.items() if os.environ.get(name) != value
        ]
        return ("env", *changes, *self.compiler(language))

    def has(self, language: Language) -> bool:
        try:
            self.compiler(language)
        except UsageError:
            return False
        return True

    def identity(self, language: Language) -> object:
        """Changes when the compiler does, or the one that a wrapper such as `mpif90` leads to."""
        command = self.compiler(language)
        names = (GNU_NAMES[language], *command[1:])
        behind = [stamp_of(found) for name in names if (found := shutil.which(name, path=self._path))]
        chosen = [self.environment.get(prefix + COMPILER_VARIABLES[language]) for prefix in WRAPPER_PREFIXES]
        is_plain = any(name in Path(command[0]).name for name in GNU_NAMES.values())
        return command, stamp_of(command[0]), None if is_plain else (behind, chosen)

    def tool(self, name: str) -> str:
        if found := shutil.which(name, path=self._path):
            return found
        raise UsageError(f"`{name}` was not found; install it with `sudo apt-get install binutils`")

    def version(self, language: Language) -> str:
        """The first line of `--version`. Refuses a compiler that is not GCC's."""
        command = self.compiler(language)
        answer = self.execute([*command, "--version"])
        if answer.returncode or "Free Software Foundation" not in answer.stdout:
            raise UsageError(
                f"`{shlex.join(command)}` is not GNU's {GNU_NAMES[language]}, which acc-emulate builds on; "
                f"set ACC_EMULATE_{COMPILER_VARIABLES[language]}={GNU_NAMES[language]}"
            )
        return answer.stdout.splitlines()[0]

    def unrecognized(self, flags: Sequence[str]) -> set[str]:
        """GCC's driver knows the flags of all its languages, and with `-###` it compiles nothing."""
        if not flags:
            return set()
        answer = self.execute([*self.compiler(Language.C), "-###", *flags, "-c", "-x", "c", os.devnull])
        return set(re.findall(r"error: unrecognized command.line option '([^']*)'", answer.stderr))

    def execute(
        self, command: Sequence[str | Path], folder: Path | None = None
    ) -> subprocess.CompletedProcess[str]:
        # Messages are parsed, so they must be in English.
        environment = {**self.environment, "LC_ALL": "C", "PATH": self._path}
        result = subprocess.run(
            command,
            cwd=folder,
            env=environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
        )
        if -result.returncode in (signal.SIGINT, signal.SIGTERM):  # sent to our whole process group
            raise KeyboardInterrupt
        if result.returncode:
            blame_machine(
                result.stderr if result.returncode > 0 else str(signal.strsignal(-result.returncode))
            )
        return result

    @property
    def _path(self) -> str:
        return self.environment.get("PATH", os.defpath)

    def _is_stand_in(self, word: str) -> bool:
        if Path(word).name in VENDOR_NAMES and (found := shutil.which(word, path=self._path)):
            return Path(found).with_name(VENDOR_MARK).exists()
        return Path(word).name in STAND_INS.values()

    def _named_by(self, variable: str, words: list[str], language: Language) -> Command:
        if found := shutil.which(words[0], path=self._path):
            return (os.path.abspath(found), *words[1:])
        raise UsageError(
            f"{variable} names `{words[0]}`, which was not found; "
            f"unset {variable}, or {_install_advice(GNU_NAMES[language])}"
        )


def blame_machine(messages: str) -> None:
    """Raises if a tool failed for want of disk space, of memory, or of a program that it runs."""
    blame_full_disk(messages)
    if symptom := _OUT_OF_MEMORY.search(messages):
        raise UsageError(
            f"a compiler seems to have run out of memory ({symptom[0]}); try fewer jobs, as with `-j 1`"
        )
    if missing := _MISSING_TOOL.search(messages):
        advice = _install_advice(_PACKAGES.get(missing[1], "binutils"))
        raise UsageError(f"`{missing[1]}`, which the compiler runs, was not found; {advice}")


def relative_debug_paths(folder: Path, users_folder: str = ".") -> str:
    """We compile in a scratch folder, while the names in line markers are relative to the user's."""
    return f"-fdebug-prefix-map={folder.resolve()}={users_folder}"


def without_stand_ins(environment: Mapping[str, str]) -> dict[str, str]:
    """For the tools that we run: an `mpif90` that FC names must not be told by MPICH_FC to call us."""
    plain = {name: GNU_NAMES[language] for name, language in _OUR_NAMES.items()}
    return {
        name: plain.get(os.path.basename(value), value) if name.startswith(WRAPPER_PREFIXES) else value
        for name, value in environment.items()
    }


@cache
def _search(name: str, path: str) -> str:
    """The plain name, or else the newest of `gfortran-13` and its kin."""
    if found := shutil.which(name, path=path):
        return os.path.abspath(found)
    versions = {
        int(match[1]): candidate
        for folder in reversed(path.split(os.pathsep))
        for candidate in Path(folder).glob(f"{name}-*")
        if (match := re.fullmatch(rf"{re.escape(name)}-(\d+)", candidate.name))
        and os.access(candidate, os.X_OK)
    }
    if not versions:
        raise UsageError(f"`{name}` was not found; {_install_advice(name)}")
    return str(versions[max(versions)].absolute())


def _install_advice(package: str) -> str:
    return f"install it with `sudo apt-get install {package}`"
