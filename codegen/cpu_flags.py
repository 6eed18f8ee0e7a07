"""How the host C++ compiler builds the CPU device's kernels."""

from ..model.plans.manifest import Configuration

_ALWAYS = (
    *("-std=gnu++17", "-shared", "-fPIC", "-pipe", "-w", "-g1", "-fvisibility=hidden"),
    *("-fno-exceptions", "-fno-rtti", "-fno-math-errno", "-fno-trapping-math", "-fsigned-char"),
    # EQUIVALENCE and sequence association reach one storage through several types.
    "-fno-strict-aliasing",
    "-fno-delete-null-pointer-checks",
    # Results must not depend on whether this machine has a fused multiply-add.
    "-ffp-contract=off",
)
# These passes take a third of the time to compile checked kernels, and gain them little.
_COSTLY_PASSES = (
    *("schedule-insns2", "thread-jumps", "tree-pre", "gcse", "code-hoisting", "tree-vrp", "tree-pta"),
    *("tree-dominator-opts", "tree-dse", "dse", "tree-sink", "tree-slsr", "tree-bit-ccp", "store-merging"),
    *("rerun-cse-after-loop", "cse-follow-jumps", "crossjumping", "tree-tail-merge", "shrink-wrap"),
    *("ipa-icf", "ipa-sra", "ipa-vrp", "ipa-bit-cp", "partial-inlining", "cprop-registers", "lra-remat"),
)
_CHECKED = (
    *("-O2", *(f"-fno-{name}" for name in _COSTLY_PASSES), "-fno-expensive-optimizations"),
    # Only very long kernels pass this many MB, and then get a simpler and quicker register allocator.
    "--param=ira-max-conflict-table-size=1",
)


def cpu_flags(configuration: Configuration, is_for_debugger: bool) -> tuple[str, ...]:
    if is_for_debugger:
        return (*_ALWAYS, "-O0", "-g2")
    return (*_ALWAYS, *(_CHECKED if configuration.checks else ("-O3", "-march=native")))
