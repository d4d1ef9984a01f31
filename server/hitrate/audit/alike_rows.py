"""Reads a block of cells by sending one row through the rules for all the rows that are like it."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from hitrate.audit.gathering import Gathered
from hitrate.audit.models import Arrays, Floats
from hitrate.files.alike_cells import first_alike
from hitrate.files.block_sources import Blocks
from hitrate.files.blocks import LINE, Block
from hitrate.files.cell_checks import check_cells, each_distinct, rounded
from hitrate.files.labels import Relabel
from hitrate.files.mapping import RowReader
from hitrate.files.positive_class import complement
from hitrate.files.times import microseconds


def gather_block(gathered: Gathered, block: Block, blocks: Blocks, reader: RowReader, relabel: Relabel) -> None:
    for row in relabel(block.others):
        gathered.add_row(row)
    if not (cells := block.cells).height:
        return
    now = microseconds(gathered.settler.now)
    checked, lines = check_cells(cells, reader, now), cells[LINE].to_numpy()
    firsts = first_alike(checked)
    places = np.flatnonzero((firsts == np.arange(cells.height)) & checked.vouched)
    place_of_line = dict(zip(lines[places].tolist(), places.tolist(), strict=True))
    # Of each row that stands for others: its kind, the index of its choice, and whether that is the positive class.
    facts = np.full((3, cells.height), -1, np.int32)
    for row in relabel(blocks.rows_of(cells[places])):
        settled, taken = gathered.settler.settle([row])
        if settled is not None and not isinstance(taken.results[0], Exception):
            code, choice = gathered.code_of(settled.kind), settled.decision.choice_index or 0
            facts[:, place_of_line[row.line]] = code, choice, row.chose_positive

    good = facts[0, firsts] >= 0
    if good.any():
        kind, choices, chose_positive = facts[:, firsts[good]]
        scores = {field: values[good] + 0.0 for field, values in checked.scores.items()}
        if "probabilities" in scores:
            scores = _scores_of_choices(scores["probabilities"], choices) | scores
        elif reader.options.positive is not None:
            chance = scores["confidence"]
            other = each_distinct(pl.Series(chance), complement, pl.Float64).to_numpy()
            scores |= {"confidence": np.where(chose_positive, chance, other), "probabilities": np.c_[other, chance]}
        confidence, separation = (scores.get(name, np.full(len(kind), np.nan)) for name in ("confidence", "separation"))
        times = np.full(len(kind), now) if checked.decided_at is None else checked.decided_at[good]
        probabilities = scores.get("probabilities", np.empty(0))
        if checked.class_counts is not None:
            probabilities = probabilities[np.arange(probabilities.shape[1]) < checked.class_counts[good, None]]
        gathered.add_arrays(Arrays(lines[good], kind, confidence, separation, times, probabilities.ravel()))
        if checked.refs is not None:
            contents = cells.select(map(str, sorted(reader.columns))).hash_rows()
            gathered.add_refs(lines[good], checked.refs.filter(good), contents.filter(good))
    for row in relabel(blocks.rows_of(cells.filter(~good))):
        gathered.add_row(row)


def _scores_of_choices(probabilities: Floats, choices: NDArray[np.int32]) -> dict[str, Floats]:
    """Do what `choose` does, for many rows."""
    others, chosen = rounded(probabilities), (np.arange(len(choices)), choices)
    confidence = others[chosen]
    others[chosen] = 0
    return {"confidence": confidence, "separation": np.maximum(0.0, rounded(confidence - others.max(axis=1))) + 0.0}
