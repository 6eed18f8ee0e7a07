"""How host code is compiled and linked for the checks."""

MARK = "with the checks of acc-emulate"  # in the `.comment` of each object whose stores are all seen

# An optimiser may load a value that the source never reads. These passes are the ones that do.
_SPECULATING = (
    *("tree-vectorize", "tree-loop-vectorize", "tree-slp-vectorize", "tree-loop-im", "tree-loop-if-convert"),
    *("tree-pre", "tree-partial-pre", "code-hoisting", "predictive-commoning", "hoist-adjacent-loads"),
    *("move-loop-invariants", "if-conversion", "if-conversion2", "tree-cselim", "store-merging", "gcse"),
    *("schedule-insns2", "unswitch-loops"),
)

# These follow the user's flags. The checks work in r11, and their calls push below the stack pointer.
COMPILE_FLAGS = (
    *("-fverbose-asm", "-masm=att", "-ffixed-r11", "-mno-red-zone", "-fno-omit-frame-pointer"),
    *("-mstringop-strategy=libcall", "-U_FORTIFY_SOURCE"),
    *(f"-fno-{name}" for name in _SPECULATING),
    # In search of a store, the optimiser would look back through a thousand of the stubs' calls.
    "--param=sccvn-max-alias-queries-per-access=50",
)

# Whoever calls these, even through a pointer, changes what memory the program owns.
_ALLOCATOR = (
    *("malloc", "calloc", "realloc", "aligned_alloc", "posix_memalign", "free", "munmap"),
    *(f"_Zd{kind}Pv{rest}" for kind in "la" for rest in ("", "m", "St11align_val_t", "mSt11align_val_t")),
)
LINK_FLAGS = ("-Wl," + ",".join(f"--wrap={name}" for name in _ALLOCATOR),)
