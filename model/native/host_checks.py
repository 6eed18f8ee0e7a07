"""How checked host code and the runtime's checkers meet."""

from .kernel_checks import BitFields

ALERT_LINE_BITS = 6  # an alert is a byte that stands for a line of 64 bytes, and for those 4 GiB from it
LOAD_ALERTS, STORE_ALERTS = 0, 1 << 27  # where each table lies in `acc_emulate_alerts`
COPIES_UNDER_WAY = (1 << 26) + (1 << 16)  # an int there counts the bad values that lie in registers
COPY_CHANNELS = 8
ALL_CODE_IS_CHECKED = "acc_all_code_is_checked"  # a program has this symbol if it links no foreign code
RECORD_UNIT, UNKNOWN_RECORD = 4, 7
LARGEST_IN_REGISTERS = 16  # bytes of a record

# Describes one instruction's access. It is the displacement of a `nopl` that follows the hook's call.
# A load that `copies` leaves its marks in a channel, and the stores that copy its value take them from there,
# until the last. An argument instead waits for a callee, or for the caller of a function, to store its value.
# So does a value that `is_kept` in a register across a branch or a call. Its load and its stores
# have the same `first_bit` and `bit_count`, which tell them from others.
# The load of a function's result has in `first_bit` a bit for each register that returns it.
# A hook after the call, which neither loads nor stores, tells whether the register in `channel`
# is used (`is_last`), kept or dropped.
# A load that merely moves a part of a record gives the record's size, and as its channel the part's offset,
# both in `RECORD_UNIT`s. The size is `UNKNOWN_RECORD` if the rest is not loaded nearby.
# With `computes`, several loads may feed one store through arithmetic, and its hook comes after it.
# Any other load uses `bit_count` bits from `first_bit`, or with a count of 0 all of them.
HOST_ACCESS = BitFields(
    "HostAccess",
    size=7,
    loads=1,
    stores=1,
    copies=1,
    computes=1,
    is_argument=1,
    is_kept=1,
    is_last=1,
    channel=3,
    record_size=3,
    first_bit=6,
    bit_count=6,
)


def header() -> str:
    constants = {
        name: value for name, value in globals().items() if name.isupper() and isinstance(value, int)
    }
    enumerators = ", ".join(f"{name} = {value}" for name, value in constants.items())
    symbol = f'#define ALL_CODE_IS_CHECKED "{ALL_CODE_IS_CHECKED}"'
    return "\n".join(("#pragma once", f"enum {{ {enumerators} }};", symbol, *HOST_ACCESS.in_c(), ""))
