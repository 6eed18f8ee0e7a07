"""Argument parsing."""

import signal

# Until `guarded` takes over, Ctrl-C ends the process at once, and not with a traceback through our imports.
if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
    signal.signal(signal.SIGINT, signal.SIG_DFL)

import atexit
import gc

from ..driver.processes.bytecode import keep_bytecode

# Before any command imports the rest. A command is short, and makes few cycles that are worth looking for.
keep_bytecode()
gc.set_threshold(700_000)
atexit.register(gc.freeze)
