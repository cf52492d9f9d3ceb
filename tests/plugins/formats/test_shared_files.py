from pathlib import Path

import pytest

FOLDER = Path(__file__).parents[4] / "shared/data/mt/formats"
EMPTY = "no source or no target"
# The target language, the number of units, what is skipped, and one of the pairs.
FILES = {
    "django-comments.fr.po": ("fr", 67, {}, ("flagged", "marqués")),
    "gnome-calculator.af.po": ("af", 352, {EMPTY: 41, "fuzzy": 37, "obsolete": 28}, ("%d places", "%d plekke")),
    "lisa-inline-tags.tmx": ("fr", 6, {}, ("And</b> two.", "Et</b> 2.")),
    "lisa-inline-tags.utf16.tmx": ("fr", 7, {}, ("First <b>sentence.", "Première <b>phrase.")),
    "lisa-multilingual.tmx": ("es", 3, {}, ("Third entry in US English", "Third entry in Spanish")),
    "oasis-core-2.0.xlf": ("fr", 2, {EMPTY: 3}, ("Sample segment.", "Exemple de segment.")),
    "okapi-inline-1.2.xlf": ("fr", 7, {EMPTY: 4}, ('Text with a footnote<x id="1"/> and more text',) * 2),
    "omegat-1.1.tmx": ("fr", 5, {}, ("Apertium", "Apertium")),
    "openxliff-2.0.xlf": ("es", 519, {}, ("Wrong XLIFF version", "Versión de XLIFF incorrecta")),
    "python-docs-venv.fr.po": ("fr", 28, {"fuzzy": 2}, ("Introduction", "Introduction")),
    "symfony-1.2.xlf": ("fr", 116, {}, ("This value should be true.", "Cette valeur doit être vraie.")),
    "trados-studio-1.2.sdlxliff": ("fr", 6, {}, ("And more.", "Et plus.")),
    "trados-workbench.utf16.tmx": ("fr", 11, {}, ("Second <b>paragraph</b> tag", "SXcXnd <b>pXrXgrXph</b> tXg")),
}


@pytest.mark.skipif(not FOLDER.is_dir(), reason="the shared translations are not beside the checkout")
@pytest.mark.parametrize("name", FILES)
def test_files_from_real_tools_give_the_right_pairs(read, name):
    target, count, skipped, pair = FILES[name]
    reading = read((FOLDER / name).read_bytes(), name, ("en", target))
    assert (len(reading.examples), reading.skipped) == (count, skipped)
    assert pair in [unit[:2] for unit in reading.examples]
