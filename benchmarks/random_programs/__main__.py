"""python -m benchmarks.random_programs --count 1000

Exits with 1 if any program's output differs from its serial build's, or if it gets an error or a warning.
"""

import argparse
import os
import subprocess
import sys
from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from acc_emulate.driver.api import Job, run
from acc_emulate.driver.toolchain.compilers import Toolchain
from acc_emulate.model.reports.findings import Severity
from acc_emulate.model.span import Language

from .offload import without_locality
from .source import DIALECTS, MODELS, Source, generate

_NO_OUTPUT = "printed nothing"
_OFFLOAD = ("-mp=gpu", "-stdpar", "-gpu=mem:separate")


def serial_output(language: Language, path: Path) -> str:
    compiler = Toolchain(os.environ).compiler(language)
    subprocess.run([*compiler, "-w", path.name, "-lm", "-o", "serial"], cwd=path.parent, check=True)
    return subprocess.run([path.parent / "serial"], check=True, capture_output=True, text=True).stdout


def lines_by_seed(output: str) -> dict[str, list[str]]:
    lines = defaultdict(list)
    for line in output.splitlines():
        seed, _, rest = line.partition(" ")
        lines[seed].append(rest)
    return lines


def failures(source: Source, language: Language, path: Path, job: Job) -> dict[int, str]:
    """What went wrong, by seed."""
    path.write_text(without_locality(source.text) if "do concurrent" in source.text else source.text)
    expected = lines_by_seed(serial_output(language, path))
    path.write_text(source.text)
    report = run(job)
    actual = lines_by_seed(report.stdout)
    failed, seeds = {}, list(dict.fromkeys(source.seed_of_line.values()))
    for seed in seeds:
        if wrong := [line.split()[0] for line in expected[str(seed)] if line not in actual[str(seed)]]:
            failed[seed] = f"differs in {', '.join(wrong)}" if actual[str(seed)] else _NO_OUTPUT
    for finding in reversed(report.findings):
        if finding.severity is not Severity.NOTE:
            seed = source.seed_of_line.get(finding.span.line, seeds[0])
            failed[seed] = f"{path.name}:{finding.span.line}: {finding.code}: {finding.message}"
    if report.status != "ok" and set(failed.values()) <= {_NO_OUTPUT}:
        failed[min(failed, default=seeds[-1])] = f"the run ended as {report.status}"
    return failed


def check_file(language: Language, seeds: Sequence[int], options: argparse.Namespace) -> dict[int, str]:
    source, name = (
        generate(language, seeds, options.dialect),
        f"seeds_from_{seeds[0]}{DIALECTS[language].suffix}",
    )
    with TemporaryDirectory() as folder:
        job = Job(
            (name,),
            _OFFLOAD if options.dialect in ("openmp", "stdpar") else (),
            profile=options.profile,
            device=options.device,
            fast=options.fast,
            timeout=600,
            folder=Path(folder),
        )
        failed = failures(source, language, Path(folder, name), job)
    if failed and options.keep:
        options.keep.mkdir(parents=True, exist_ok=True)
        (options.keep / name).write_text(source.text)
    # Those that another program's failure kept from running get a file of their own.
    unreached = [seed for seed, why in failed.items() if why == _NO_OUTPUT]
    if 0 < len(unreached) < len(seeds):
        failed = {seed: why for seed, why in failed.items() if why != _NO_OUTPUT}
        failed |= check_file(language, unreached, options)
    return failed


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("--count", type=int, default=100, help="programs in each language")
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--per-file", type=int, default=20, help="programs that share a source file")
    parser.add_argument("--language", type=Language, choices=DIALECTS, action="append")
    parser.add_argument("--dialect", choices=MODELS, default="openacc")
    parser.add_argument("--device", choices=("cpu", "cuda"), default="cpu")
    parser.add_argument("--profile", default="nvhpc")
    parser.add_argument("--fast", action="store_true", help="run without the checks")
    parser.add_argument("--keep", type=Path, help="a folder for the sources that fail")
    parser.add_argument("--jobs", type=int, default=1)
    return parser.parse_args()


def check_language(language: Language, options: argparse.Namespace) -> bool:
    seeds = range(options.first, options.first + options.count)
    files = [seeds[start : start + options.per_file] for start in range(0, len(seeds), options.per_file)]
    agreed = len(seeds)
    with ProcessPoolExecutor(options.jobs) as pool:
        for failed in pool.map(partial(check_file, language, options=options), files):
            agreed -= len(failed)
            for seed, why in sorted(failed.items()):
                print(f"{language} seed {seed}: {why}", flush=True)
    print(f"{language}: {agreed} of {len(seeds)} agree with their serial builds", flush=True)
    return agreed == len(seeds)


def main() -> int:
    options = parse_options()
    languages = [Language.FORTRAN] if options.dialect == "stdpar" else options.language or DIALECTS
    verdicts = [check_language(language, options) for language in languages]
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
