import numpy as np
import pandas as pd
import pytest

import hitrate
from hitrate.domain.errors import Invalid

FRAME = pd.DataFrame({"confidence": [0.9, 0.6, 0.8], "correct": [1, 0, 1]})


def splits(frame):
    return {table.split["metadata.group"]: table.n for table in hitrate.report(frame, by="group").tables}


def test_a_report_splits_by_intervals_periods_and_a_named_index():
    assert splits(FRAME.assign(group=pd.cut([1, 2, np.nan], [0, 5]))) == {"(0, 5]": 2, None: 1}
    months = pd.PeriodIndex(["2026-01", "2026-01", None], freq="M")
    assert splits(FRAME.assign(group=months)) == {"2026-01": 2, None: 1}
    assert splits(FRAME.assign(group=["a", "a", "b"]).set_index("group")) == {"a": 2, "b": 1}


def test_the_numbered_columns_of_predict_proba_are_named_as_they_are():
    frame = pd.DataFrame([[0.9, 0.1], [0.4, 0.6]]).assign(best=[0, 0])
    for columns in ({"probabilities": frame.columns[:2]}, {"probabilities": np.arange(2)}, {"confidence": 1}):
        [table] = hitrate.report(frame, positive=columns.get("confidence"), **columns).tables
        assert table.multiclass.brier == pytest.approx(0.185)


def test_a_frame_of_one_class_is_not_told_of_a_flag():
    frame = pd.DataFrame({"confidence": [0.2, 0.9], "best": ["spam"] * 2})
    with pytest.raises(Invalid, match=r'as in a column options that holds \["spam","ham"\] in every row'):
        hitrate.report(frame, positive="spam")
    assert hitrate.report(frame.assign(options='["spam","ham"]'), positive="spam").tables[0].hit_rate == 0.5


def test_a_bad_row_among_free_text_answers_names_keywords():
    frame = pd.DataFrame({"answer": ["Paris", "Rome"], "confidence": [0.9, 0.8], "correct": ["yes", "unsure"]})
    with pytest.raises(Invalid, match="missing="):
        hitrate.report(frame)


def test_free_text_answers_are_compared_with_their_references():
    frame = pd.DataFrame({"said": ["Paris.", "Rome", "Oslo"], "gold": ["paris", "Madrid", "Oslo"], "p": [0.9, 0.6, 7]})
    keywords = {"answer": "said", "best": "gold", "confidence": "p", "edges": [0, 0.8, 1]}
    with pytest.raises(Invalid, match="Row 3"):
        hitrate.report(frame, **keywords)
    result = hitrate.report(frame, skip_bad_rows=True, **keywords)
    assert [(bin.n, bin.hits) for bin in result.tables[0].bins] == [(1, 0), (1, 1)]
    assert [bad.line for bad in result.bad_rows] == [3]
