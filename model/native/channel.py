"""The facts file, which the runtime and the diagnosis both map.

It starts with a `Channel`. Facts follow from `FIRST_FACT_OFFSET` on, each behind a `FactHeader`. The runtime
keeps the counts inside recorded facts up to date in place, so nothing is lost when the program is killed.

The diagnosis is the driver, if that started the program. Otherwise the program starts a *monitor* process as
soon as it has a fault to tell or a question to ask, with these arguments: the release that built the program,
and the program's file. The monitor inherits the descriptors that `constants.py` lists, and is not the
program's child.
"""

from ..frozen import frozen


@frozen
class Channel:
    """Each field has one writer, who stores a whole word. The reader polls."""

    # From the runtime
    process: int = 0
    parent_process: int = 0
    used: int = 0  # the bytes after `FIRST_FACT_OFFSET` that facts have taken
    dropped_dumps: int = 0  # for lack of room, which is kept for faults
    has_ended: bool = False  # only under a monitor: its output is flushed, and it waits for `has_verdict`
    exit_status: int = 0  # if it ended by itself; negative for a signal

    # From the diagnosis
    is_listening: bool = False  # a monitor sets this first; one of another release ends without doing so
    answers: int = 0  # how many requests have been answered; the text of the last is at `ANSWER_OFFSET`
    is_refused: bool = False  # the last request failed, and the diagnosis will say why
    captures_output: bool = False  # with a monitor's first answer: the program is to write to its pipes
    buffers_lines: bool = False  # the program's output is captured, and passed on to a terminal
    has_verdict: bool = False
    verdict: int = 0  # the exit status that the program is to end with


@frozen
class FactHeader:
    size: int  # of the fact that follows; 0 where there is none yet
    kind: int  # its position in `catalogue.FACTS`, from 1; 0 until it is written in full
