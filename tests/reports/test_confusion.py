from collections import Counter

import numpy as np
import pytest
from sklearn.metrics import cohen_kappa_score, confusion_matrix

from hitrate.reports.stats.confusion import confusion_of


def matrix_of(choices, answers):
    spellings = sorted({*choices, *answers} - {None})
    codes = {None: -1} | {spelling: code for code, spelling in enumerate(spellings)}
    pairs = Counter(zip(choices, answers, strict=True))
    return confusion_of(np.array([(codes[c], codes[a], n) for (c, a), n in pairs.items()], np.int32), spellings)


def noisy_labels(classes):
    random = np.random.default_rng(3)
    labels = [f"label {index:02}" for index in range(classes)]
    choices, others = random.choice(labels, (2, 2000))
    return choices.tolist(), np.where(random.random(2000) < 0.7, choices, others).tolist()


def test_the_matrix_and_kappa_equal_those_of_scikit_learn():
    choices, answers = noisy_labels(5)
    matrix = matrix_of(choices, answers)
    assert matrix.counts == confusion_matrix(choices, answers, labels=matrix.labels).tolist()
    assert matrix.kappa == pytest.approx(cohen_kappa_score(choices, answers), abs=1e-12)


def test_rare_labels_share_a_row_and_still_count_apart_in_kappa():
    choices, answers = noisy_labels(30)
    matrix = matrix_of(choices, answers)
    assert (len(matrix.labels), matrix.row_names()[-1], np.sum(matrix.counts)) == (20, "(10 more)", 2000)
    assert matrix.kappa == pytest.approx(cohen_kappa_score(choices, answers), abs=1e-12)


def test_spellings_of_one_label_are_one_class():
    matrix = matrix_of(["Spam", "Spam", "ham", "ham"], ["Spam", "HAM", "spam", "ham"])
    assert (matrix.labels, matrix.counts) == (["ham", "Spam"], [[1, 1], [1, 1]])


def test_one_label_has_no_kappa():
    assert matrix_of(["yes"] * 3, ["yes"] * 3).kappa is None


def test_answers_that_never_repeat_make_no_matrix():
    texts = [f"answer {index}" for index in range(50)]
    assert matrix_of(texts, texts) is None
