import csv
import io

from hypothesis import given
from hypothesis import strategies as st

from hitrate.files.safe_csv import csv_text, unguard


@given(st.text("=+-@'\" \t\r\n,a1\uff1d", min_size=1, max_size=6))
def test_no_text_begins_as_a_formula_and_all_of_it_comes_back(text):
    _, [cell] = csv.reader(io.StringIO("".join(csv_text(["task"], [[text]])), newline=""))
    assert not cell.lstrip().startswith(("=", "+", "-", "@", "\uff1d"))
    assert cell[0] not in "\t\r\n"
    assert unguard(cell) == text
