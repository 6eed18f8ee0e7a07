"""Argument parsing."""

import atexit
import gc

from ..driver.bytecode import keep_bytecode

# Before any command imports the rest. A command is short, and makes few cycles that are worth looking for.
keep_bytecode()
gc.set_threshold(100_000)
atexit.register(gc.freeze)
