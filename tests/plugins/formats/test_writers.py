import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tunegate.core import Spec, Unit
from tunegate.plugins.formats import writers

SPEC = Spec(name="en-fr", kind="translation", base="0", languages=("en", "fr"))
WRITERS = {writer.name: writer for writer in writers()}

pieces = st.sampled_from([*"aé \t\r\n\"',;=+-@<&\x04\x0b\uffff😀", "_x0004_", "_x0004", "]]>"])
texts = st.lists(pieces, min_size=1, max_size=6).map("".join).map(str.strip).filter(bool)
dates = st.none() | st.integers(0, 2**31).map(float)
fields = st.tuples(texts, texts, st.none() | texts, st.just("") | texts, st.sampled_from(["", "CA"]), dates)
units = fields.map(lambda it: Unit(*it))


def written(name, units):
    WRITERS[name].write(iter(units), file := io.BytesIO(), SPEC)
    return file.getvalue()


@pytest.mark.parametrize("name", WRITERS)
@given(st.lists(units, min_size=1, max_size=3))
def test_an_export_reads_back_as_it_was(read, name, units):
    assert read(written(name, units), f"export.{name}").examples == units


@pytest.mark.parametrize("name", WRITERS)
def test_text_that_no_file_can_hold_does_not_stop_an_export(read, name):
    assert read(written(name, [Unit("a\0", "b\ud800")]), f"export.{name}").examples[0].label == "b?"


def test_no_exported_cell_is_a_formula():
    table = written("tsv", [Unit("=1+1", "-a", "+b", "@c")]).decode()
    assert list(csv.reader(io.StringIO(table), delimiter="\t"))[1] == ["'=1+1", "'-a", "'+b", "'@c", "", ""]


def test_an_apostrophe_in_any_other_table_is_text(read):
    assert read("source\ttarget\n'-' sign\t'-'\n").examples == [Unit("'-' sign", "'-'")]
