import csv
import io
import json

from hypothesis import example, given
from hypothesis import strategies as st

from hitrate.files.safe_csv import csv_text, unguard


@given(st.text("=+-@'\" \t\r\n,a1\uff1d", min_size=1, max_size=6))
def test_no_text_begins_as_a_formula_and_all_of_it_comes_back(text):
    _, [cell] = csv.reader(io.StringIO("".join(csv_text(["task"], [[text]])), newline=""))
    assert not cell.lstrip().startswith(("=", "+", "-", "@", "\uff1d"))
    assert cell[0] not in "\t\r\n"
    assert unguard(cell) == text


@given(st.lists(st.text("=-@'\" \t\r\n,;a", min_size=1, max_size=8), min_size=2, max_size=2))
@example(["a;=1+1", 'b\n"@c'])
@example(["a\t-1", ";'=1"])
@example([';"=1', "; \t=1"])
def test_no_cell_is_a_formula_where_a_spreadsheet_splits_on_another_separator(texts):
    content = "".join(csv_text(["task", "note", "metadata"], [[*texts, {texts[0]: texts}]]))
    for separator in ",;\t":
        cells = [cell for row in csv.reader(io.StringIO(content, newline=""), delimiter=separator) for cell in row]
        assert not any(cell.lstrip().startswith(("=", "-", "@")) for cell in cells)
    _, [task, note, metadata] = csv.reader(io.StringIO(content, newline=""))
    assert ([unguard(task), unguard(note)], json.loads(metadata)) == (texts, {texts[0]: texts})
