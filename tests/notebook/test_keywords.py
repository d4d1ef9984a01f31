import pandas as pd
import pytest

import hitrate
from hitrate.domain.errors import Invalid


def test_a_users_text_that_looks_like_a_flag_is_left_as_it_is():
    frame = pd.DataFrame({"confidence": ["0.9", "try --percent", "0.8"], "correct": [1, 0, 1]})
    [bad] = hitrate.report(frame, skip_bad_rows=True).bad_rows
    assert "'try --percent'" in bad.message
    assert bad.message.endswith("with words=, or name it with missing=.")


def test_a_score_inside_a_list_is_given_advice_in_keywords():
    with pytest.raises(Invalid, match=r"holds a value that is not a number from 0 to 1\. .* percent=True"):
        hitrate.report(pd.DataFrame({"probabilities": [[80, 20]], "best": ["A"]}))
