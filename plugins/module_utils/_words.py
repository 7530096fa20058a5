"""Lists that are too long to print whole."""

from typing import List


def abridged(lines: List[str], most: int = 40) -> List[str]:
    """The first lines, and a count of the rest that is indented as they are."""
    if len(lines) <= most:
        return lines
    indent = lines[0][: -len(lines[0].lstrip())]
    return [*lines[:most], f"{indent}... and {len(lines) - most} more."]
