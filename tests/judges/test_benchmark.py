import json
from random import Random

import pytest
from sklearn.metrics import roc_auc_score

from benchmarks.judges.figures import Trial, auroc
from benchmarks.judges.kept import KeptTrials
from benchmarks.judges.orders import split_by_agreement
from benchmarks.judges.pairs import Pair, read_pairs
from benchmarks.judges.quality import measure
from tests.support.common import shared_data
from tests.support.providers import prefers


def test_auroc_equals_scikit_learns_with_ties():
    random = Random(1)
    hits, scores = [random.random() < 0.7 for _ in range(200)], [round(random.random(), 1) for _ in range(200)]
    trials = [Trial("", hit, score, 1, 0) for hit, score in zip(hits, scores, strict=True)]
    assert auroc(trials) == pytest.approx(roc_auc_score(hits, scores))


def test_a_run_is_measured_and_can_be_resumed(provider, judge_on, tmp_path):
    # Sure and right about `keep`, doubtful and wrong about `wait`.
    provider.mind = lambda options: (prefers(wait=0.55) if "wait" in options else prefers(keep=0.95))(options)
    pairs = [Pair(task=f"Lead {n}?", optionA="keep", optionB="drop", best="A") for n in range(3)]
    pairs.append(Pair(task="Now?", optionA="wait", optionB="go", best="B"))
    result = measure(judge_on(provider), pairs, None, KeptTrials(tmp_path / "kept"))
    assert (result.hitrate.accuracy.value, result.hitrate.auroc.value, result.hitrate.calls) == (0.75, 1, 2)
    assert [band.n for band in result.hitrate.bands] == [1, 0, 0, 0, 3]
    assert (result.usual.auroc.value, result.auroc_gain.value, result.usual.calls) == (0.5, 0.5, 1)
    provider.requests.clear()
    assert measure(judge_on(provider), pairs, None, KeptTrials(tmp_path / "kept")) == result
    assert not any("Lead" in prompt for prompt in provider.prompts)


def test_mirrored_copa_items_fall_in_the_same_half():
    path = shared_data("copa/pairs.jsonl")
    numbers = [int(json.loads(line)["ref"].removeprefix("copa-")) for line in path.read_text().splitlines()]
    halves = {number: pair.half for number, pair in zip(numbers, read_pairs(path), strict=True)}
    assert [number for number in range(1, 501) if halves[number] != halves[number + 1_000]] == []


@pytest.mark.parametrize(("name", "agreed", "right"), [("GPT-4", 389, 339), ("PaLM2", 300, 235), ("Falcon", 174, 114)])
def test_agreement_between_orders_equals_the_published_counts(name, agreed, right):
    hits, _ = split_by_agreement(shared_data("llmbar/verdicts.csv"))[name]
    assert (len(hits), sum(hits)) == (2 * agreed, 2 * right)
