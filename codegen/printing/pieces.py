"""Cuts a unit's C++ into sources that compile side by side, and that an edit elsewhere leaves alone."""

LAUNCH_MARK = "// ---- a launch"
# In characters. The largest takes half a second to compile, and each piece costs a tenth of that besides.
_SMALLEST, _LARGEST = 10_000, 100_000


def pieces_of(source: str, is_alone: bool) -> list[str]:
    """Each has all that precedes the kernels, of which the compiler drops what it does not use.

    A program's only unit is cut finer, since nothing else keeps the other cores busy.
    """
    head, *launches = source.split(f"\n{LAUNCH_MARK}\n")
    size = max(_LARGEST, 2 * len(head))
    if is_alone:
        size = min(size, max(_SMALLEST, len(head) // 2, (len(source) - len(head)) // 4))
    if len(source) - len(head) < 2 * size:
        return [source]
    pieces = [""]
    for launch in launches:
        if len(pieces[-1]) >= size:
            pieces.append("")
        pieces[-1] += f"\n{launch}"
    return [head + piece for piece in pieces]
