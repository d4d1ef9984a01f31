"""A file of real answers, sent to a real ledger in random order as live traffic."""

import argparse
import csv
import random
from datetime import timedelta
from pathlib import Path

import numpy as np

from benchmarks.policy.bench import ADMIN, open_bench
from hitrate.decisions.outcomes import record_outcomes
from hitrate.decisions.record import record_decisions
from hitrate.policy.change import put_policy
from hitrate.policy.rules import PolicyRequest
from hitrate.policy.stats.fit_curve import errors_of
from hitrate.store.decisions import find_decisions


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, help="A CSV with ref, category, judge, confidence and correct (1 or 0).")
    parser.add_argument("--lag", type=int, default=500, help="Decisions that are routed before their outcomes come.")
    parser.add_argument("--max-error", type=float, default=0.05)


def run(arguments: argparse.Namespace) -> None:
    with arguments.file.open(newline="") as file:
        rows = list(csv.DictReader(file))
    random.Random(arguments.seed).shuffle(rows)
    records = [{name: row[name] for name in ("ref", "category", "judge")} for row in rows]
    confidence = np.array([float(row["confidence"]) for row in rows])
    hits = np.array([float(row["correct"]) for row in rows])

    with open_bench() as bench:
        put_policy(bench.ledger, ADMIN, PolicyRequest(max_error=arguments.max_error))
        for start in range(0, len(rows), arguments.lag):
            places = range(start, min(start + arguments.lag, len(rows)))
            receipts = bench.send(
                record_decisions, [{**records[at], "confidence": float(confidence[at])} for at in places]
            )
            owed = [at for at, receipt in zip(places, receipts, strict=True) if receipt.owed]
            bench.send(record_outcomes, [{"ref": rows[at]["ref"], "correct": bool(hits[at])} for at in owed])
            bench.wait(timedelta(minutes=1))
        with bench.ledger.store.reading() as tx:
            found = {
                decision.ref: decision
                for decision in find_decisions(tx, ADMIN.project, "ref", [row["ref"] for row in rows])
            }
    routed = [found[row["ref"]] for row in rows]
    calibrated = np.array([decision.calibrated for decision in routed], np.float64)
    series = np.unique([f"{row['category']} {row['judge']}" for row in rows], return_inverse=True)[1]

    print(f"{len(rows):,} decisions in {series.max() + 1} series")
    for name, chosen in {
        "confidence > 0.8": confidence > 0.8,
        "calibrated > 0.85": calibrated > 0.85,
        "auto": np.array([decision.action == "auto" for decision in routed]),
    }.items():
        automated, errors = np.bincount(series, chosen), np.bincount(series, chosen * (1 - hits))
        rates = errors[automated > 0] / automated[automated > 0]
        print(
            f"{name}: automates {chosen.mean():.1%} ({chosen.sum():,}), of which {errors.sum():,.0f} wrong "
            f"({errors.sum() / max(chosen.sum(), 1):.1%}); past max_error in "
            f"{(rates > arguments.max_error).sum()} of {len(rates)} series"
        )

    known = ~np.isnan(calibrated)
    print("All decisions as stated: ECE {:.3f}, Brier {:.3f}".format(*errors_of(confidence, hits)))
    for name, chances in {"as stated": confidence, "calibrated": calibrated}.items():
        ece, brier = errors_of(chances[known], hits[known])
        masks = (known & (series == name) for name in np.unique(series[known]))
        each = sum(errors_of(chances[mask], hits[mask])[0] * mask.sum() for mask in masks) / known.sum()
        print(f"The {known.sum():,} with a calibrator, {name}: ECE {ece:.3f} ({each:.3f} by series), Brier {brier:.3f}")
