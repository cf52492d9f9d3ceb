"""Keeps exported text from being a formula in a spreadsheet, in a way that `import` can undo."""

import re

EXPORT_HEADER = ["source", "target", "domain", "context", "region", "date"]
"""Only a table under this header has guards. Elsewhere an apostrophe is the user's."""

# Text that already looks guarded gets a guard too, so that removing one is always right.
_NEEDS_GUARD = re.compile(r"'*\s*[-=+@]")


def with_guard(cell: str) -> str:
    return f"'{cell}" if _NEEDS_GUARD.match(cell) else cell


def without_guard(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _NEEDS_GUARD.match(cell) else cell
