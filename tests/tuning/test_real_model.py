"""Tuning on a real model."""

import asyncio
import json
from importlib.util import find_spec

import numpy as np
import pytest

from hitrate.decisions.decide import decide
from hitrate.domain.errors import JudgeUnavailable
from hitrate.domain.question import Question, lettered
from hitrate.domain.requests import DecideRequest
from hitrate.domain.tunings import Adjustment, Tuning
from hitrate.judges.local.model import LocalModel
from hitrate.judges.meter import Meter
from hitrate.judges.tuned_judge import inner_scorer
from hitrate.store.tunings import save_tuning
from tests.judges.asking import TINY
from tests.support.common import require

pytestmark = pytest.mark.slow

BASE = f"local:{TINY}"
DISK = Question("The disk is full. First step?", lettered(["Rotate the logs", "Reboot"]))


@pytest.fixture
def database():
    return "sqlite"


@pytest.fixture(scope="module")
def loaded():
    require(find_spec("torch") and find_spec("transformers"), "the local extra")
    try:
        with LocalModel(TINY, dtype="float32").engine() as engine:
            return engine
    except JudgeUnavailable:
        require(False, f"{TINY} from the model hub")


@pytest.fixture
def base(ledger, loaded, monkeypatch):
    monkeypatch.setattr(LocalModel, "_load", lambda _self: loaded)
    return ledger.judges.get(BASE)


def test_directions_give_the_same_together_as_alone_and_leave_the_model_as_it_was(base, loaded, ledger, monkeypatch):
    scorer, before = inner_scorer(base, 4), base.judge(DISK, explain=False)
    member, activations = scorer.read(DISK, [10, 20], Meter())
    assert member.judge == before.judge
    assert member.probabilities == pytest.approx(before.probabilities, abs=1e-4)
    vector = np.random.default_rng(0).normal(0, 3, len(activations[10])).tolist()
    directions = [Adjustment(method="direction", layer=layer, vector=vector) for layer in (10, 20)]
    together = [each.probabilities[0] for each in scorer.steer(DISK, directions, Meter())]
    assert min(abs(together[0] - together[1]), abs(together[0] - before.probabilities[0])) > 1e-3

    tuning = Tuning(model=TINY, rotations=4, base=before.judge, adjustment=directions[0], questions=[])
    ledger.store.write(lambda tx: save_tuning(tx, "default", "steered", tuning, []))
    verdict = ledger.judges.get("tuned:steered").judge(DISK, explain=False)
    assert verdict.judge.startswith("tuned:steered@")
    assert verdict.probabilities[0] == pytest.approx(together[0], abs=1e-4)
    assert base.judge(DISK, explain=False).probabilities == pytest.approx(before.probabilities, abs=1e-4)

    monkeypatch.setattr(loaded.passes, "can_share", False)
    assert scorer.steer(DISK, directions[1:], Meter())[0].probabilities[0] == pytest.approx(together[1], abs=1e-4)
    assert scorer.read(DISK, [10], Meter())[1][10] == pytest.approx(activations[10], abs=1e-2)


def test_the_command_learns_that_the_model_is_wrong_on_one_topic(base, books, ledger, admin, cli, monkeypatch):
    """The labels are made up: the model's choice counts as right on sums, and as wrong on colours."""
    monkeypatch.setattr("hitrate.tuning.tune.LEAST_OF_EACH", 12)
    monkeypatch.setattr(ledger.judges, "scripted", base)
    refs = [f"q{number}" for number in range(24)]
    for number, ref in enumerate(refs):
        task = f"{number} + 2?" if number % 2 else f"Colour of hat {number}?"
        request = DecideRequest(ref=ref, task=task, options=["red", "7"], rationale=False)
        assert asyncio.run(decide(ledger, admin, request)).status == "done"
    books.settle(refs, correct=lambda place: place % 2 == 1)

    result = json.loads(cli("judge", "tune", "--judge", BASE, "--json").out)
    assert (result["fitted"], result["held_out"], result["hit_rate"]) == (12, 12, 0.5)
    assert result["trials"][1]["auroc"] > 0.95
    assert (result["saved"] is not None) == any(trial["better"] for trial in result["trials"])
