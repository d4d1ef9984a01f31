"""Audits a CSV of labels, with the columns id, text and label.

    python audit.py made_up_labels.csv

The judge labels each text without seeing its label, which then becomes the outcome. So a hit here
means that the two agree, and a miss at a high score is a label worth a second look.
The token needs the scopes `decide`, `outcomes` and `read`. A second run asks the judge nothing.
"""

import argparse
import csv
from datetime import UTC, datetime
from pathlib import Path

from hitrate_client import Client


def audit(hitrate: Client, path: Path) -> None:
    with path.open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    labels = sorted({row["label"] for row in rows})
    category = f"audit:{path.stem}"
    saved_at = datetime.fromtimestamp(path.stat().st_mtime, UTC)

    disputed = []
    for row in rows:
        answer = hitrate.decide(
            task=f"Which label fits this text?\n\n{row['text']}",
            options=[*labels],
            category=category,
            ref=f"{category}:{row['id']}",
            rationale=False,
        )
        # As a correction, a label that you mend replaces the old one on the next run.
        hitrate.report_outcome(job_id=answer["job_id"], best=row["label"], occurred_at=saved_at, correction=True)
        if answer["option"] != row["label"]:
            disputed.append((answer["separation"] or 0, row["id"], row["label"], answer["option"]))

    for table in hitrate.bin_table(category=category)["tables"]:
        print(f"{table['judge']} agrees with {table['hits']} of {table['n']} labels. By separation:")
        for band in table["bins"]:
            if band["n"]:
                print(f"  {band['lo']:.1f} to {band['hi']:.1f}: {band['hits']} of {band['n']}")
    for separation, row_id, label, choice in sorted(disputed, reverse=True):
        print(f"Row {row_id} is labelled {label}, but the judge says {choice} (separation {separation:.2f}).")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("file", type=Path)
    with Client() as client:
        audit(client, parser.parse_args().file)
