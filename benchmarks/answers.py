"""How well agreement and matching by `best` predict people's grades of answers: `python -m benchmarks.answers`."""

import argparse
import json
import time
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from sklearn.metrics import roc_auc_score

from hitrate.judges.embedding import Vectors, shared_embedder
from hitrate.meaning.agreement import score_agreement
from hitrate.meaning.comparers import Embeds
from hitrate.meaning.reference import Match, match_reference

SYSTEMS = ("fid", "gpt35", "chatgpt", "gpt4", "newbing")


class Item(NamedTuple):
    task: str
    best: str
    answers: dict[str, str]
    correct: dict[str, bool]


class Result(NamedTuple):
    correct: bool
    score: float | None
    match: Match


class RememberingEmbedder:
    """Embeds each text once, since every answer is also a sample of four others."""

    def __init__(self) -> None:
        self.vectors: dict[str, Vectors] = {}

    def embed(self, texts: Sequence[str]) -> Vectors:
        if missing := [text for text in texts if text not in self.vectors]:
            self.vectors.update(zip(missing, shared_embedder().embed(missing), strict=True))
        return np.array([self.vectors[text] for text in texts])


def read_items(path: Path) -> list[Item]:
    with path.open(encoding="utf-8") as lines:
        return [Item(*(row[name] for name in Item._fields)) for row in map(json.loads, lines)]


def measure(item: Item, system: str, embedder: Embeds) -> Result:
    answer = item.answers[system]
    samples = [text for other, text in item.answers.items() if other != system]
    return Result(
        item.correct[system],
        score_agreement(item.task, answer, samples, embedder=embedder).score,
        match_reference(item.task, answer, item.best.split("/"), embedder=embedder),
    )


def auroc(results: Sequence[Result]) -> float:
    """Return the AUROC of agreement. An answer that got no score ranks last."""
    return float(roc_auc_score([each.correct for each in results], [each.score or 0 for each in results]))


def table_row(system: str, part: str, results: Sequence[Result]) -> str:
    counts = Counter((each.match, each.correct) for each in results)
    hits, misses = (counts[match, True] + counts[match, False] for match in ("hit", "miss"))
    shares = (
        (counts["hit", True] + counts["miss", False], hits + misses),
        (counts["hit", True], hits),
        (counts["miss", False], misses),
        (len(results) - hits - misses, len(results)),
    )
    cells = " | ".join(f"{count / total:.1%}" if total else "–" for count, total in shares)
    return f"| `{system}` | {part} | {auroc(results):.3f} | {cells} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=Path("../shared/data/trivia-answers/answers.jsonl"))
    parser.add_argument("--systems", nargs="+", choices=SYSTEMS, default=SYSTEMS)
    arguments = parser.parse_args()
    items, embedder = read_items(arguments.data), RememberingEmbedder()
    print("| Answer of | Questions | AUROC | Match agrees with people | Of hits | Of misses | Unsure |")
    print("| --- " * 7 + "|")
    for system in arguments.systems:
        results = [measure(item, system, embedder) for item in items]
        # The rules and thresholds were chosen on the first, third, fifth... lines.
        print(table_row(system, "held-out half", results[1::2]))
        print(table_row(system, "all", results), flush=True)
    print(f"\n{len(items):,} questions in {time.process_time():.0f} s of processor time.")


if __name__ == "__main__":
    main()
