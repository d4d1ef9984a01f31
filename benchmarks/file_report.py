"""`hitrate report FILE` against a script of pandas and scikit-learn: python -m benchmarks.file_report [--rows N]

Each runs in a process of its own, start-up included, on one file of 55 tables. Their figures must agree.
"""

import json
import os
import subprocess
import sys
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Annotated, NamedTuple

import typer

_SCRIPT = """
import json, sys
import pandas as pd
from scipy.stats import spearmanr
from sklearn.calibration import calibration_curve
from sklearn.metrics import brier_score_loss, log_loss, roc_auc_score

tables = []
for (category, judge), rows in pd.read_csv(sys.argv[1]).groupby(["category", "judge"]):
    y, p = rows["correct"], rows["confidence"]
    calibration_curve(y, p, n_bins=10)
    tables.append({
        "category": category, "judge": judge, "auroc": roc_auc_score(y, p), "brier": brier_score_loss(y, p),
        "log_loss": log_loss(y, p), "spearman": spearmanr(p, y).statistic,
    })
print(json.dumps({"tables": tables}))
"""
# It has a process of its own, since a child's peak memory starts from that of its parent.
_WRITE_FILE = """
import sys
import numpy as np
import polars as pl

rows, draw = int(sys.argv[2]), np.random.default_rng(1)
confidence = (0.5 + draw.random(rows) / 2).round(int(sys.argv[3]))
numbers = {"ref": np.arange(rows), "category": draw.integers(5, size=rows), "judge": draw.integers(11, size=rows)}
names = [pl.format(name + "-{}", name).alias(name) for name in numbers]
scores = {"confidence": confidence, "correct": (draw.random(rows) < confidence).astype(int)}
pl.DataFrame(numbers | scores).with_columns(names).write_csv(sys.argv[1])
"""
_FIGURES = ("auroc", "brier", "log_loss", "spearman")


class Run(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float
    figures: dict[tuple[str, str, str], float]


def run(*arguments: str | Path) -> Run:
    started = time.perf_counter()
    with subprocess.Popen([sys.executable, *arguments], stdout=subprocess.PIPE) as process:
        assert process.stdout is not None
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - started
    if status:
        sys.exit("A command failed.")
    figures = {(t["category"], t["judge"], name): t[name] for t in json.loads(output)["tables"] for name in _FIGURES}
    peak_bytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return Run(seconds, usage.ru_utime + usage.ru_stime, peak_bytes / 1e6, figures)


def compare(path: Path, rows: int, runs: int) -> None:
    pairs = [(run("-m", "hitrate", "report", path, "--json"), run("-c", _SCRIPT, path)) for _ in range(runs)]
    ours, theirs = (pair.figures for pair in pairs[0])
    if ours.keys() != theirs.keys() or any(abs(ours[key] - theirs[key]) > 1e-9 for key in ours):
        sys.exit("The figures differ.")
    medians = []
    for name, side in zip(("hitrate", "script"), zip(*pairs, strict=True), strict=True):
        wall, cpu = median(one.seconds for one in side), median(one.cpu_seconds for one in side)
        print(
            f"{rows:>9,} rows  {name:8}{wall:6.1f} s, {cpu:5.1f} s of CPU, {max(one.megabytes for one in side):.0f} MB"
        )
        medians.append((wall, cpu))
    wall_ratio, cpu_ratio = (a / b for a, b in zip(*medians, strict=True))
    print(f"{'':16}ratio   {wall_ratio:6.2f} of the time, {cpu_ratio:.2f} of the CPU, load {os.getloadavg()[0]:.1f}")


def main(
    rows: Annotated[list[int] | None, typer.Option(min=10_000, help="By default, 500,000 and 5 million.")] = None,
    decimals: Annotated[int, typer.Option(min=1, max=17, help="Of each score. Stated scores have about 2.")] = 2,
    runs: Annotated[int, typer.Option(min=1)] = 3,
) -> None:
    for size in rows or (500_000, 5_000_000):
        with TemporaryDirectory(prefix="hitrate-") as folder:
            path = Path(folder, "rows.csv")
            subprocess.run([sys.executable, "-c", _WRITE_FILE, path, str(size), str(decimals)], check=True)
            compare(path, size, runs)


if __name__ == "__main__":
    typer.run(main)
