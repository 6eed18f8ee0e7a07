"""Puts the checks into a file's assembly. `checks/hooks/host_code.c` is what they call."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cache
from itertools import chain, count

from ...model.native.host_checks import (
    ALERT_LINE_BITS,
    COPIES_UNDER_WAY,
    COPY_CHANNELS,
    HOST_ACCESS,
    LOAD_ALERTS,
    STORE_ALERTS,
)
from .arguments import Arrival, arrivals, place_in_record
from .flags import MARK
from .functions import Frame, Step, functions_in
from .instructions import CALLEE_SAVED, RESULT_REGISTERS, Flags
from .library_calls import hooks_for, points_to_storing_routine
from .values import USED, Fate, bits_used, fate_of, fate_of_result

_ALERTS = "acc_emulate_alerts(%rip)"
_TEST_FOR_COPIES = f"movq {_ALERTS},%r11\ncmpl $0,{COPIES_UNDER_WAY}(%r11)"
_PUSHED = "-8(%rsp)"
_DEEPEST_CALL = 100
_GLOBAL = re.compile(r"\t\.globl\t(\S+)")


def instrument(assembly: str) -> str:
    lines = assembly.split("\n")
    labels = (f".Lchecked{number}" for number in count())
    exported = set(_GLOBAL.findall(assembly))
    functions = {
        name: _Function(steps, lines, labels, name in exported) for name, steps in functions_in(lines)
    }
    for name, function in functions.items():
        if not name.endswith(".resolver"):  # which runs before the runtime is there
            function.instrument(functions)
    mark = "" if points_to_storing_routine(assembly) else f'\t.ident\t"{MARK}"'
    return "\n".join((*lines, mark, ""))


class _Function:
    def __init__(
        self, steps: Sequence[Step], lines: list[str], labels: Iterator[str], is_exported: bool
    ) -> None:
        self._is_exported = is_exported  # so that a caller may not know to follow its result
        self._is_followed = False
        self._returned: Collection[str] = RESULT_REGISTERS  # until we know better
        self._loads: dict[int, Fate] = {}
        self._results: dict[tuple[int, str], Fate] = {}  # by call and register
        self._steps = steps
        self._lines = lines
        self._labels = labels
        self._frame = Frame(steps)
        self._has_live_flags = _live_flags(steps)
        self._checks: dict[int, list[str]] = defaultdict(list)
        self._after_stores: dict[int, list[str]] = defaultdict(list)
        self._positions = {label: at for at, step in enumerate(steps) for label in step.labels}
        self.records, self._end_of_entry = arrivals(steps, 0, self._frame)

    def follow_values(self, own_functions: Mapping[str, "_Function"], depth: int = 0) -> Collection[str]:
        """Gives the registers in which it may return marks to its caller."""
        if self._is_followed or depth > _DEEPEST_CALL:
            return self._returned
        self._is_followed = True
        for record in self.records:
            self._check_arrival(record, self._end_of_entry, is_last=record is self.records[-1])
        for call in (at for at, step in enumerate(self._steps) if step.instruction.mnemonic == "call"):
            returned, store = arrivals(self._steps, call + 1, self._frame)
            for result in returned:
                self._check_arrival(result, store, is_last=False)
            for register in self._registers_from(call, own_functions, depth):
                fate = fate_of_result(self._steps, call, register, self._frame, self._positions)
                self._results[call, register] = fate
                self._watch_stores(fate)
        self._loads = self._fates()
        fates = (*self._loads.values(), *self._results.values())
        self._returned = {register for fate in fates for register in fate.returned}
        return self._returned

    def _registers_from(
        self, call: int, own_functions: Mapping[str, "_Function"], depth: int
    ) -> Sequence[str]:
        target = self._steps[call].instruction.operands[0]
        callee = own_functions.get(target.lstrip("*").partition("@")[0])
        if callee and not callee._is_exported:
            return sorted(callee.follow_values(own_functions, depth + 1))
        return RESULT_REGISTERS if target[0] == "*" and "@" not in target else ()

    def instrument(self, own_functions: Mapping[str, "_Function"]) -> None:
        self.follow_values(own_functions)
        self._check_results()
        self._check_accesses(self._loads, own_functions)
        has_marks = self._frame.is_reachable or any(
            "%rbp" in check or "%rsp" in check
            for check in chain(*self._checks.values(), *self._after_stores.values())
        )
        has_marks = has_marks or self._moves_stack
        results = set(self._last_of_results() if has_marks else ())
        for position, step in enumerate(self._steps):
            before, after = self._checks.get(position, []), self._after_stores.get(position, [])
            mnemonic, operands = step.instruction[:2]
            if mnemonic == "call":
                symbol = operands[0].lstrip("*").partition("@")[0]
                if symbol == "_Unwind_Resume" and has_marks:
                    before = [_frame_ends("8(%rbp)")]
                elif symbol not in own_functions:
                    hooks = hooks_for(symbol)
                    before = [f"call {hook}" for hook in hooks.before]
                    after = [*(f"call {hook}" for hook in hooks.after), *after]
            elif mnemonic == "ret" and has_marks:
                before = [_frame_ends("(%rsp)")]
            if position in results:
                after = [*after, _frame_ends("8(%rbp)")]
            if before or after:
                self._lines[step.line] = "\n".join((*before, self._lines[step.line], *after))

    def _last_of_results(self) -> Iterator[int]:
        """The ends of `return` statements just ahead of an epilogue, which has the closing brace's line."""
        steps = self._steps
        for end in (at for at, step in enumerate(steps) if step.instruction.mnemonic == "ret"):
            last, has_frame = end - 1, False
            while last > 0 and _is_epilogue(steps[last]):
                has_frame |= (
                    steps[last].instruction.mnemonic == "leave" or steps[last].instruction.result == "rbp"
                )
                last -= 1
            instruction = steps[last].instruction
            gives_value = instruction.operands[-1:] in (("%eax",), ("%rax",), ("%xmm0",))
            if has_frame and gives_value:
                yield last

    @property
    def _moves_stack(self) -> bool:
        """As it does for an array of variable size."""
        return any("rsp" in step.instruction.reads and step.instruction.result for step in self._steps[3:])

    def _is_watched(self, step: Step) -> bool:
        memory = step.instruction.memory
        return memory is not None and (memory.frame_offset is None or self._frame.is_watched(step.name))

    def _fates(self) -> dict[int, Fate]:
        """Of the loads that may meet marks. A variable that gets a copy may meet them too."""
        fates: dict[int, Fate] = {}
        loads = [at for at, step in enumerate(self._steps) if (m := step.instruction.memory) and m.loads]
        is_growing = True
        while is_growing:
            is_growing = False
            for load in loads:
                if load in fates or not self._is_watched(self._steps[load]):
                    continue
                fates[load] = fate_of(self._steps, load, self._frame, self._positions)
                is_growing |= self._watch_stores(fates[load])
        return fates

    def _watch_stores(self, fate: Fate) -> bool:
        """Returns whether that is news."""
        is_news = False
        for memory in (self._steps[store].instruction.memory for store in (*fate.copies, *fate.later)):
            if memory and memory.stores and memory.frame_offset is not None:
                is_news |= self._frame.watch(memory.frame_offset)
        return is_news

    def _check_results(self) -> None:
        """Stores come first, since a spare copy in another register may look like a call's argument."""
        for (call, register), fate in sorted(self._results.items(), key=lambda each: not each[1].later):
            if fate.returned and not self._is_exported:
                continue
            number = RESULT_REGISTERS.index(register)
            keeper = _keeper(self._steps[call].line + number) if fate.later else {}
            fields = {"copies": 1, "channel": number, "is_last": fate.is_used, **keeper}
            self._check_if_under_way(call, _hook(_ALERTS, size=1, **fields))
            for store in fate.later:
                memory = self._steps[store].instruction.memory
                assert memory
                self._check_after(store, memory.operand, memory.size, **keeper)

    def _check_accesses(self, fates: dict[int, Fate], own_functions: Mapping[str, "_Function"]) -> None:
        busy_until = [-1] * COPY_CHANNELS
        carried: dict[int, dict[str, int]] = {}  # by store
        computed: dict[int, int] = {}  # the same, with the channel
        for position, step in enumerate(self._steps):
            if not self._is_watched(step):
                continue
            memory, fate = step.instruction.memory, fates.get(position)
            assert memory
            channel = busy_until.index(min(busy_until))
            if fate and fate.computes and fate.copies and fate.copies[0] in computed:
                channel = computed[fate.copies[0]]
            elif fate and fate.copies and busy_until[channel] >= position:
                fate = USED
            if fate is None:
                self._check(position, memory.operand, memory.size, stores=1, **carried.get(position, {}))
            elif fate.later:
                self._check_kept(position, fate)
            elif fate.callee in own_functions and own_functions[fate.callee].records:
                fields = {"copies": 1, "is_argument": 1, **self._record_fields(position, fate)}
                self._check(position, memory.operand, memory.size, loads=1, **fields)
            elif fate.returned and not self._is_exported:
                registers = sum(1 << RESULT_REGISTERS.index(each) for each in fate.returned)
                fields = {"is_argument": 1, "first_bit": registers, **self._record_fields(position, fate)}
                self._check(position, memory.operand, memory.size, loads=1, copies=1, **fields)
            elif fate.is_used:
                first, bits = bits_used(self._steps, position)
                fields = {"loads": 1, "stores": memory.stores, "first_bit": first, "bit_count": bits}
                fields |= self._record_fields(position, fate)
                self._check(position, memory.operand, memory.size, **fields)
            elif fate.computes:
                busy_until[channel] = store = fate.copies[0]
                computed[store] = channel
                self._check(
                    position, memory.operand, memory.size, loads=1, copies=1, computes=1, channel=channel
                )
            elif fate.copies:
                busy_until[channel] = last = fate.copies[-1]
                for store in fate.copies:
                    carried[store] = {"copies": 1, "channel": channel, "is_last": store == last}
                self._check(position, memory.operand, memory.size, loads=1, copies=1, channel=channel)
                if last == position:
                    self._check(position, _PUSHED, memory.size, stores=1, **carried[position])
        for store, channel in computed.items():
            memory = self._steps[store].instruction.memory
            assert memory
            self._check_after(store, memory.operand, memory.size, computes=1, channel=channel)

    def _check_kept(self, load: int, fate: Fate) -> None:
        fields = {"computes": fate.computes, **_keeper(self._steps[load].line)}
        for position in (load, *fate.later):
            memory = self._steps[position].instruction.memory
            assert memory
            if position == load:
                self._check(load, memory.operand, memory.size, loads=1, copies=1, **fields)
            else:
                self._check_after(position, memory.operand, memory.size, **fields)

    def _record_fields(self, load: int, fate: Fate) -> dict[str, int]:
        offset, size = place_in_record(self._steps, load) if fate.is_moved else (0, 0)
        return {"channel": offset, "record_size": size}

    def _check_arrival(self, arrival: Arrival, store: int, *, is_last: bool) -> None:
        self._frame.watch(arrival.offset)
        self._check_after(store, f"{arrival.offset}(%rbp)", arrival.size, is_argument=1, is_last=is_last)

    def _check_after(self, store: int, operand: str, size: int, **given: int) -> None:
        """For a store whose value must be seen, if bad ones are under way."""
        self._check_if_under_way(store, _hook(operand, size=size, stores=1, copies=1, **given))

    def _check_if_under_way(self, after: int, check: str) -> None:
        if not self._has_live_flags[after]:
            label = next(self._labels)
            check = f"{_TEST_FOR_COPIES}\nje {label}\n{check}\n{label}:"
        self._after_stores[after].append(check)

    def _check(self, position: int, operand: str, size: int, **given: int) -> None:
        """Five instructions test the line's alert. Where they would spoil the flags, the hook does."""
        address, call = f"leaq {operand},%r11", _hook(operand, size=size, **given)
        if self._has_live_flags[position]:
            self._checks[position].append(call)
            return
        label, table = next(self._labels), STORE_ALERTS if given.get("stores") else LOAD_ALERTS
        test = f"{address}\nshrl ${ALERT_LINE_BITS},%r11d\naddq {_ALERTS},%r11\ncmpb $0,{table}(%r11)"
        if given.get("is_kept") or (given.get("stores") and given.get("copies")):
            test += f"\njne {label}c\n{_TEST_FOR_COPIES}"
            call = f"{label}c:\n{call}"
        self._checks[position].append(f"{test}\nje {label}\n{call}\n{label}:")


def _keeper(line: int) -> dict[str, int]:
    high, low = divmod(line, HOST_ACCESS.largest("bit_count") + 1)
    return {"is_argument": 1, "is_kept": 1, "first_bit": high, "bit_count": low}


def _hook(operand: str, **given: int) -> str:
    return f"leaq {operand},%r11\ncall acc_emulate_on_access\n.byte 15,31,128\n.long {_described(**given)}"


@cache
def _described(**given: int) -> int:
    return HOST_ACCESS.pack(**dict.fromkeys(HOST_ACCESS.fields, 0) | given)


def _is_epilogue(step: Step) -> bool:
    instruction = step.instruction
    if instruction.mnemonic in ("leave", "popq") or instruction.operands[-1:] == ("%rsp",):
        return True
    is_restoring = instruction.result in CALLEE_SAVED and step.name == ""
    return instruction.is_move and bool(instruction.result) and (bool(instruction.source) or is_restoring)


def _frame_ends(return_address: str) -> str:
    return f"leaq {return_address},%r11\ncall acc_emulate_on_return"


def _live_flags(steps: Sequence[Step]) -> list[bool]:
    """Ahead of each instruction."""
    live, is_live = [], False
    for step in reversed(steps):
        if step.instruction.flags is not Flags.KEEPS:
            is_live = step.instruction.flags is Flags.READS
        live.append(is_live)
    return live[::-1]
