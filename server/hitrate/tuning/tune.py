"""Tuning a local language model on its outcomes, and saving the result as a new judge if it is better."""

from collections.abc import Callable, Sequence
from datetime import datetime, timedelta
from importlib.util import find_spec
from pathlib import PurePath
from typing import TYPE_CHECKING

import numpy as np

from hitrate.domain import limits
from hitrate.domain.access import Caller
from hitrate.domain.decisions import question_of
from hitrate.domain.digests import question_digest
from hitrate.domain.errors import Conflict, Invalid, JudgeUnavailable, TooLarge
from hitrate.domain.question import Question
from hitrate.domain.text_rules import NO_RULE
from hitrate.domain.tunings import TUNED, Adjustment, Tuning
from hitrate.judges.fingerprint import fingerprinted
from hitrate.judges.local.inner_scorer import InnerScorer
from hitrate.judges.meter import Meter
from hitrate.judges.model_judge import ModelJudge
from hitrate.judges.plans import ModelPlan, Plan
from hitrate.judges.tuned_judge import inner_scorer, tuned_name
from hitrate.ledger.batch import Batch
from hitrate.ledger.context import Ledger
from hitrate.ledger.current import read_current
from hitrate.ledger.writer import Write
from hitrate.store.decisions import find_details, find_erased
from hitrate.store.series import list_series
from hitrate.store.text_rules import read_text_rules
from hitrate.store.tunings import save_tuning
from hitrate.tuning.models import LEAST_OF_EACH, TuneQuery, TuneResult
from hitrate.tuning.queries.outcomes import Graded, list_graded

if TYPE_CHECKING:
    from hitrate.tuning.stats.experiment import Observation

Progress = Callable[[int, int], None]
"""Is told how many readings of a question are done, and how many there will be."""

_MODEL_CHARACTERS = 60
_ERASED = "Some of the questions were erased during the tuning, so nothing was saved. Run it again."


def tune(ledger: Ledger, caller: Caller, reference: str | None, query: TuneQuery, progress: Progress) -> TuneResult:
    """Try a direction and a probe on a judge: `reference`, or else the one that serves the query's category."""
    caller.require("admin")
    config = ledger.judges.config
    reference = reference or config.by_category.get(query.category or "", config.default)
    plan = _local_plan(ledger.judges.plan(reference))
    graded = _list_questions(ledger, caller.project, plan.name, query)
    _require_enough(plan.name, "has", [each.hit for each in graded])
    judge = ledger.judges.get(reference)
    assert isinstance(judge, ModelJudge)
    judge.check()
    if not find_spec("sklearn"):
        raise JudgeUnavailable('Tuning needs scikit-learn. Run `pip install ".[local]"` in your clone of hitrate.')
    # Not at the top, since scikit-learn is optional and slow to import.
    from hitrate.tuning.stats.experiment import LEVEL, run_experiment

    reader = _Reader(ledger, inner_scorer(judge, plan.config.rotations), graded, progress)
    observations = reader.observe()
    _require_enough(plan.name, "was asked again, and now has", [each.hit for each in observations])
    experiment = run_experiment(observations, reader.steer)
    saved = expires_at = None
    if winner := experiment.winner:
        keys = sorted(each.key for each in observations)
        tuning = Tuning(
            model=plan.model, rotations=plan.config.rotations, base=reader.judge, adjustment=winner, questions=keys
        )
        saved, expires_at = _save(ledger, caller, tuning, [reader.graded[each.key] for each in experiment.fitted])
    return TuneResult(
        judge=reader.judge,
        fitted=len(experiment.fitted),
        held_out=len(observations) - len(experiment.fitted),
        too_long=reader.too_long,
        hit_rate=experiment.hit_rate,
        auroc=experiment.auroc,
        level=LEVEL,
        trials=experiment.trials,
        saved=saved,
        saved_method=winner.method if winner else None,
        expires_at=expires_at,
    )


def _local_plan(plan: Plan) -> ModelPlan:
    model = plan.models[0]
    if model.provider != "local" or model.name != plan.name:
        raise Invalid(f"Only one untuned local language model can be tuned, and {plan.name} is not. Name local:MODEL.")
    if model.config.reasoning or plan.signal not in (None, "logprob"):
        raise Invalid(f"Tuning needs the signal logprob with no reasoning. Name {plan.name}, which has those.")
    return model


def _list_questions(ledger: Ledger, project: str, name: str, query: TuneQuery) -> list[Graded]:
    with read_current(ledger, project, "rows") as tx:
        rules = read_text_rules(tx, project)
        series = list_series(tx, project, query.category)
        # Text that was stored before its category forbade it may not be copied either.
        allowed = {key: each for key, each in series.items() if rules.get(each.category, NO_RULE).store_text}
        own = [key for key, each in allowed.items() if name in (each.judge, (each.judge or "").rpartition("@")[0])]
        return list_graded(tx, own, allowed.keys(), query.since, query.limit)


def _require_enough(name: str, verb: str, hits: Sequence[bool]) -> None:
    right, wrong = sum(hits), len(hits) - sum(hits)
    if min(right, wrong) < LEAST_OF_EACH:
        raise Invalid(
            f"Tuning needs at least {LEAST_OF_EACH} hits and {LEAST_OF_EACH} misses. {name} {verb} {right:,} and "
            f"{wrong:,}, on different questions whose text is stored and whose right option is known. Report more "
            "outcomes with `best`, or run `hitrate replay` to ask it other judges' questions."
        )


class _Reader:
    """Puts stored questions to the model, holding one question's text at a time."""

    def __init__(self, ledger: Ledger, scorer: InnerScorer, graded: Sequence[Graded], progress: Progress) -> None:
        self._ledger, self._scorer, self._progress = ledger, scorer, progress
        self._listed = graded
        self.graded: dict[int, Graded] = {}
        """The questions that were read, by the digest of their text."""
        self.too_long = 0
        self.judge = scorer.name
        self._done = 0

    def observe(self) -> list["Observation"]:
        from hitrate.tuning.stats.experiment import Observation

        layers, observations = self._scorer.middle_layers(), []
        for each in self._listed:
            question = self._question(each)
            # A row's own digest may be its item's, and two items with one text must not fall in both halves.
            key = question_digest(question.task, (option.description for option in question.options))
            if key in self.graded or len(question.options) > limits.LANGUAGE_MODEL_OPTIONS:
                continue
            try:
                member, outputs = self._scorer.read(question, layers, Meter())
            except TooLarge:
                self.too_long += 1
                continue
            self.judge, self.graded[key] = member.judge, each
            activations = {layer: np.array(values) for layer, values in outputs.items()}
            observations.append(Observation(key, member.probabilities, activations, each.best_index, 1 / each.chance))
        return observations

    def steer(self, observation: "Observation", directions: Sequence[Adjustment]) -> list[list[float]]:
        members = self._scorer.steer(self._question(self.graded[observation.key]), directions, Meter())
        return [member.probabilities for member in members]

    def _question(self, graded: Graded) -> Question:
        self._progress(self._done, 2 * len(self._listed))
        self._done += 1
        with self._ledger.store.reading() as tx:
            question = question_of(find_details(tx, [graded.seq]).get(graded.seq))
        if question is None:
            raise Conflict(_ERASED)
        return question


def _save(ledger: Ledger, caller: Caller, tuning: Tuning, fitted: Sequence[Graded]) -> tuple[str, datetime | None]:
    """Save the tuning under a name of its own. Return the judge's full name, and when retention will withdraw it."""
    assert tuning.adjustment is not None
    label = PurePath(tuning.model).name[:_MODEL_CHARACTERS] or "model"
    # Another fit gets another name, so that it never takes the place of a judge that is in use.
    name = fingerprinted(label, caller.project, tuning.model_dump(mode="json")).replace("@", "-")
    seqs = [each.seq for each in fitted]

    def apply(batch: Batch) -> datetime | None:
        by_category = read_text_rules(batch.tx, caller.project)
        rules = [(each, by_category.get(each.category, NO_RULE)) for each in fitted]
        if find_erased(batch.tx, seqs) or not all(rule.store_text for _, rule in rules):
            raise Conflict(_ERASED)
        save_tuning(batch.tx, caller.project, name, tuning, seqs)
        ends = (
            min(each.decided_at, each.received_at) + timedelta(days=rule.retain_text_days)
            for each, rule in rules
            if rule.retain_text_days is not None
        )
        return min(ends, default=None)

    # Naming the decisions locks them, so an erasure comes wholly before this or wholly after.
    expires_at = ledger.writer.run(Write(caller.project, apply, [each.job_id for each in fitted]))
    return tuned_name(f"{TUNED}:{name}", tuning.base, tuning.adjustment), expires_at
