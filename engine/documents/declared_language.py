"""The languages that a bilingual file says it holds."""

import re

from tunegate.core.errors import TunegateError
from tunegate.engine.languages import language_name, primary_language


def require_language(declared: str | None, wanted: str | None, role: str) -> None:
    """Refuses a file that names another language. Regions may differ: `fr` suits a file in `fr_CA`."""
    if not declared or not wanted:
        return
    language = re.split("[@. ]", declared.strip())[0]  # gettext has sr@latin and fr_FR.UTF-8
    if primary_language(language) != primary_language(wanted) and language != language_name(wanted):
        raise TunegateError(
            f"The file's {role} language is {declared[:40]}, not {wanted}. Ask for that one, or change the file."
        )
