"""The figures over all classes, against scikit-learn."""

import numpy as np
import pytest
from sklearn.calibration import calibration_curve
from sklearn.metrics import brier_score_loss, log_loss, roc_auc_score

from hitrate.domain.specs import DECILES
from hitrate.domain.weights import weighted_rate
from hitrate.reports.queries import multiclass as queries
from hitrate.reports.stats import multiclass
from hitrate.reports.stats.multiclass import OUTSIDE, UNKNOWN, ClassSums


def sample(classes, n=200):
    random = np.random.default_rng(classes)
    probabilities = random.dirichlet(np.full(classes, 0.5), n)
    return probabilities, np.array([random.choice(classes, p=row) for row in probabilities])


def figures(probabilities, answers, labels=None, weights=None, positive=None, **options):
    sums = ClassSums(DECILES, positive=positive, **options)
    sums.add(np.array(probabilities), np.array(answers), labels, weights)
    return sums.result()


@pytest.mark.parametrize("classes", [2, 3, 40])
@pytest.mark.parametrize("weighted", [False, True])
def test_the_scores_equal_scikit_learns(classes, weighted, monkeypatch):
    monkeypatch.setattr(multiclass, "NUMBERS_AT_ONCE", 300)
    probabilities, answers = sample(classes)
    probabilities[0], answers[0] = np.eye(classes)[0], 1
    weights = np.resize([1, 20, 0, 2.5], len(answers)) if weighted else None
    found = figures(probabilities, answers, list(map(str, range(classes))), weights)
    arguments = {"labels": range(classes), "sample_weight": weights}
    assert found.brier == pytest.approx(brier_score_loss(answers, probabilities, **arguments), abs=1e-12)
    assert found.log_loss == pytest.approx(log_loss(answers, probabilities, **arguments), abs=1e-12)
    assert [curve.label for curve in found.classes] == list(map(str, range(classes)))
    bare = figures(probabilities, answers, None, weights, curves=False)
    assert (bare.brier, bare.classes, bare.classwise_ece) == (found.brier, [], None)


@pytest.mark.parametrize("weighted", [False, True])
def test_the_auroc_of_two_classes_equals_scikit_learns_in_whichever_order_they_come(weighted):
    probabilities, answers = sample(2)
    probabilities = probabilities.round(1)
    weights = np.resize([1, 20, 2.5], 200) if weighted else np.ones(200)
    sums = ClassSums(DECILES)
    sums.add(probabilities[:90], answers[:90], ["no", "yes"], weights[:90])
    sums.add(probabilities[90:, ::-1], 1 - answers[90:], ["Yes", "No"], weights[90:])
    assert sums.result().auroc == pytest.approx(roc_auc_score(answers, probabilities[:, 1], sample_weight=weights))
    assert figures(*sample(3)).auroc is None


def test_a_chance_that_is_too_high_is_warned_of_and_a_true_one_is_not():
    probabilities, answers = sample(2, 3000)
    assert figures(probabilities, answers, ["dry", "rain"]).warning is None
    high = probabilities[:, 1] ** 0.6
    assert figures(np.c_[1 - high, high], answers, ["dry", "rain"]).warning.startswith(
        "The chance of rain is off by 0.09"
    )


def test_each_curve_equals_scikit_learns_and_their_errors_average():
    probabilities, answers = sample(3)
    found, errors = figures(probabilities, answers), []
    for index, curve in enumerate(found.classes):
        frequencies, means = calibration_curve(answers == index, probabilities[:, index], n_bins=10)
        assert [bin.frequency for bin in curve.bins] == pytest.approx(frequencies)
        assert [bin.mean_probability for bin in curve.bins] == pytest.approx(means)
        errors.append(np.average(abs(frequencies - means), weights=[bin.n for bin in curve.bins]))
    assert found.classwise_ece == pytest.approx(np.mean(errors))


def test_a_weighted_bin_has_the_interval_of_any_weighted_rate():
    weights = np.array([1.0] * 30 + [20] * 4)
    answers = [1] * 29 + [0] + [1, 1, 0, 0]
    [bin] = figures([[0.25, 0.75]] * 34, answers, weights=weights).classes[1].bins
    assert (bin.frequency, bin.ci_low, bin.ci_high) == pytest.approx(weighted_rate([(1, 30, 29), (20, 4, 2)])[:3])


def test_a_miss_with_no_answer_withholds_the_figures_and_an_answer_not_offered_counts():
    rows = [[0.5, 0.3, 0.2]] * 2
    withheld = figures(rows, [0, UNKNOWN])
    assert (withheld.n, withheld.unknown, withheld.brier, withheld.classes) == (2, 1, None, [])
    widened = [[*row, 0] for row in rows]
    outside = figures(rows, [0, OUTSIDE])
    assert outside.brier == pytest.approx(brier_score_loss([0, 3], widened, labels=range(4)))
    assert outside.log_loss == pytest.approx(log_loss([0, 3], widened, labels=range(4)))


def test_the_positive_class_is_the_later_unless_it_is_named():
    assert figures([[0.2, 0.8]], [0], ["yes", "no"]).positive == "yes"
    assert [c.label for c in figures([[0.2, 0.8]], [0], ["yes", "no"], positive="No").drawn_classes()] == ["no"]


def test_classes_follow_their_labels_until_the_options_are_no_classes():
    sums = ClassSums(DECILES)
    sums.add(np.array([[0.9, 0.1]]), np.array([0]), ["cat", "dog"])
    sums.add(np.array([[0.1, 0.9]]), np.array([1]), ["dog", "Cat"])
    assert [(curve.label, curve.answers, len(curve.bins)) for curve in sums.result().classes] == [
        ("Cat", 2, 1),
        ("dog", 0, 1),
    ]
    for question in range(20):
        sums.add(np.array([[0.6, 0.4]]), np.array([0]), [f"right {question}", f"wrong {question}"])
    assert [(curve.label, curve.answers) for curve in sums.result().classes] == [("A", 21), ("B", 1)]
    assert sums.result().classes_by == "position"


def test_the_ledger_gives_each_table_its_figures(http, monkeypatch):
    monkeypatch.setattr(queries, "NUMBERS_PER_QUERY", 200)
    cases = {"three": sample(3, 60), "shared": sample(6, 60), "bare": sample(4, 60)}
    for name, (probabilities, answers) in cases.items():
        options = None if name == "bare" else [f"class {index}" for index in range(probabilities.shape[1])]
        shared = {"options": options, "metadata": {"case": name}}
        rows = [{"ref": f"{name}{i}", "probabilities": row, **shared} for i, row in enumerate(probabilities.tolist())]
        http.post("/v1/decisions", json=[*rows, rows[0] | {"ref": f"pending {name}"}]).raise_for_status()
        outcomes = [{"ref": f"{name}{i}", "best": "ABCDEF"[answer]} for i, answer in enumerate(answers)]
        http.post("/v1/outcomes", json=outcomes).raise_for_status()
    http.post("/v1/decisions", json={"confidence": 0.5, "metadata": {"case": "plain"}}).raise_for_status()

    def report():
        tables = http.get("/v1/report?by=metadata.case").raise_for_status().json()["tables"]
        return {table["split"]["metadata.case"]: table["multiclass"] for table in tables}

    found = report()
    assert found["plain"] is None
    for name, (probabilities, answers) in cases.items():
        expected = (60, brier_score_loss(answers, probabilities), log_loss(answers, probabilities))
        assert (found[name]["n"], found[name]["brier"], found[name]["log_loss"]) == pytest.approx(expected, abs=1e-12)
        assert found[name]["classes"][1]["label"] == ("B" if name == "bare" else "class 1")
    http.post("/v1/outcomes", json={"ref": "pending three", "correct": False}).raise_for_status()
    http.post("/v1/outcomes", json={"ref": "pending shared", "best": "none of them"}).raise_for_status()
    later = report()
    assert (later["three"]["unknown"], later["three"]["brier"]) == (1, None)
    assert later["shared"]["log_loss"] * 61 == pytest.approx(found["shared"]["log_loss"] * 60 + 52 * np.log(2))
