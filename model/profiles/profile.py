"""A profile: how one compiler release and its device behave. Code asks about fields, never the name."""

from ..frozen import frozen


@frozen
class Profile:
    name: str
    description: str = ""

    # Predefined macros, as `NAME` or `NAME=VALUE`. They count when a source is compiled, and not later.
    macros: tuple[str, ...] = (
        *("__NVCOMPILER", "__NVCOMPILER_LLVM__"),
        *("__NVCOMPILER_MAJOR__=25", "__NVCOMPILER_MINOR__=9", "__NVCOMPILER_PATCHLEVEL__=0"),
        *("__PGI", "__PGIC__=25", "__PGIC_MINOR__=9", "__PGIC_PATCHLEVEL__=0"),
    )
    c_macros: tuple[str, ...] = ()  # for C and C++ alone
    fortran_macros: tuple[str, ...] = ()

    # Present dumps
    device_name: str = "NVIDIA Tesla GPU 0, compute capability 9.0"
    device_memory: int = 80 << 30  # in bytes; an H100's, as the name claims
    dump_hint: bool = True
    deleted_block_suffix: str = "threadid=1 "
    names_show_shape: bool = True
    announces_partial_overlap: bool = False  # the `lives at … partially present` line
    locates_illegal_address: bool = True

    # Descriptors of Fortran arrays, as present-table entries of `base + rank * per_rank` bytes
    maps_descriptors: bool = False
    descriptor_base: int = 0
    descriptor_per_rank: int = 0
    exits_in_written_order: bool = False

    # Schedules
    target_name: str = "NVIDIA GPU"  # in `Generating … code`
    vector_length: int = 128
    warp_size: int = 32
    most_lanes: int = 1024  # in a gang
    most_gangs: int = 65535
    vectorizes_bare_loops: bool = True
    lanes_share_private_scalars: bool = False  # even in an inner loop that has no directive

    # What the compiler works out, and what it lets pass
    infers_reductions: bool = True
    infers_private_scalars: bool = True  # else the lanes of an explicit inner loop share their gang's
    infers_routines: bool = True
    infers_data: bool = True  # directions, bounds and members of implicit data
    accepts_extensions: bool = True
    index_means_section: bool = False  # `a[n]` in a clause is `a[0:n]`
