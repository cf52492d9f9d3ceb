import pytest

from tunegate.core import Reading, Spec
from tunegate.plugins.formats import readers


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    """Reads content as a file of that name, to the end."""
    folder = tmp_path_factory.mktemp("formats")

    def read(content, name="pairs.tsv", languages=("en", "fr"), kind="translation"):
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
        [reader] = [each for each in readers() if kind in each.kinds and name.lower().endswith(each.suffixes)]
        reading = reader.read(folder / name, Spec(name="system", kind="translation", base="0", languages=languages))
        return Reading(list(reading.examples), reading.skipped)

    return read
