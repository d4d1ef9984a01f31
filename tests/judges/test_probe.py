import json
import re

import pytest

from hitrate.judges.probe import probe
from hitrate.judges.probe_questions import EASY
from tests.support.providers import favours_first, prefers

RIGHT = {question.options[question.best] for question in EASY}


def honest(options):
    return prefers(**dict.fromkeys(RIGHT & set(options), 0.98))(options)


def always_sure(options):
    return prefers(**{min(RIGHT & set(options) or options): 0.9})(options)


def run(provider, judge_on):
    return probe(judge_on(provider, signal="verbalized"), lambda done, total: None)


def failures(result):
    return [movement.change for movement in result.movements if not movement.passed]


def test_a_judge_that_is_always_sure_is_decoration(provider, judge_on):
    provider.mind = always_sure
    result = run(provider, judge_on)
    assert (result.passed, result.contrast.easy_hits, failures(result)) == (False, 6, [])
    assert result.contrast.even_separation == pytest.approx(0.85)
    assert "hardly falls" in result.conclusion


def test_a_judge_that_favours_the_first_option_is_shown_to(provider, judge_on):
    provider.mind = favours_first
    result = run(provider, judge_on)
    assert (result.passed, result.first_place) == (False, pytest.approx(0.9))
    assert "gets easy questions wrong" in result.conclusion


def test_a_judge_that_copies_an_example_score_is_caught(provider, judge_on):
    def copy(body):
        if found := re.search(r"best option: (0\.\d+)", str(body)):
            score = float(found[1])
            return provider.completion(json.dumps({"A": score, "B": 1 - score, "C": 0}))
        return None

    provider.mind, provider.intercept = honest, copy
    result = run(provider, judge_on)
    assert (result.copied, failures(result)) == (1, ["planted"])


def test_a_judge_that_moves_with_the_wording_is_caught(provider, judge_on):
    unsure = provider.completion('{"A": 0.34, "B": 0.33, "C": 0.33}')
    reworded = [question.reworded for question in EASY]
    provider.mind = honest
    provider.intercept = lambda body: any(task in body["messages"][-1]["content"] for task in reworded) and unsure
    assert failures(run(provider, judge_on)) == ["reworded"]


@pytest.mark.parametrize("database", ["sqlite"])
def test_the_command_passes_an_honest_judge(cli, provider, monkeypatch):
    provider.mind = honest
    monkeypatch.setenv("HITRATE_JUDGE", "openai:some-model")
    monkeypatch.setenv("HITRATE_JUDGE_URL", provider.url)
    shown = cli("probe")
    assert (shown.status, shown.out.count("passed"), shown.out.count("FAILED")) == (0, 4, 0)
    result = json.loads(cli("probe", "--json").out)
    assert (result["passed"], result["calls"], result["contrast"]["even_separation"]) == (True, 144, 0)
    assert result["contrast"]["easy_separation"] == pytest.approx(0.97)
    assert "'gpt' is not a judge" in cli("probe", "--judge", "gpt").err
