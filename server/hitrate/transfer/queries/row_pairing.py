"""Pairing a file's rows with stored ones, one to one, in a temporary SQLite file."""

import sqlite3
from array import array
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

from hitrate.files.encryption import EncryptedPickler
from hitrate.files.import_models import FileRow
from hitrate.transfer.row_traits import MadeRef, RowTraits

_TABLES = """
CREATE TABLE items (id INTEGER PRIMARY KEY, item BLOB);
CREATE TABLE file (
    id INTEGER PRIMARY KEY, place TEXT, identity INT,
    key INT, detail INT, result INT, answer INT, choice INT, metadata INT
);
CREATE TABLE spellings (spelling INTEGER PRIMARY KEY, key INT);
CREATE TABLE stored (
    id INTEGER PRIMARY KEY, ref TEXT, origin TEXT, version TEXT, place TEXT,
    key INT, detail INT, result INT, answer INT, choice INT, metadata INT
);
CREATE TABLE pairs (file_id INTEGER PRIMARY KEY, stored_id INT UNIQUE);
CREATE INDEX stored_by_origin ON stored (origin);
BEGIN;
"""
_FILE_LEFT = "file.id NOT IN (SELECT file_id FROM pairs)"
_STORED_LEFT = "NOT EXISTS (SELECT 1 FROM pairs WHERE stored_id = stored.id)"
_LINE = "CAST(substr(place, instr(place, ':') + 1) AS INT)"
_IDENTIFIED = "identity IN (SELECT identity FROM file WHERE identity != 0 GROUP BY identity HAVING count(*) = 1)"


class _Rule(NamedTuple):
    """Rows pair where these columns are equal, and each side meets its condition."""

    equal: str
    file: str = "1"
    stored: str = "1"


_UNCHANGED = [
    _Rule(f"key{detail}{outcome}", file, f"{stored} AND {erased}")
    # The same outcome, then one that the file has filled in since, then one that only the ledger has.
    for outcome, file, stored in (
        (", answer", "1", "1"),
        (", result", "1", "1"),
        ("", "1", "result = 0"),
        ("", "result = 0", "1"),
    )
    for detail, erased in ((", detail", "1"), ("", "detail = 0"))
]
_EDITED = [_Rule("key, result"), _Rule("key, detail"), _Rule("key")]
# A score alone is no sign of the same row, where the two have another choice or other metadata.
_POSSIBLY_EDITED = [
    rule
    for equal in ("key, result", "key")
    for rule in (
        _Rule(f"{equal}, detail"),
        _Rule(equal, file="identity != 0"),
        _Rule(equal, stored="detail = 0"),
        _Rule(f"{equal}, choice", file="metadata = 0"),
        _Rule(f"{equal}, choice", stored="metadata = 0"),
    )
]


class RowPairing:
    """Add the file's rows, then the stored ones, pair them, and read the file's rows back."""

    def __init__(self, spool: sqlite3.Connection) -> None:
        self._spool = spool
        self._pickler = EncryptedPickler[FileRow]()
        spool.executescript(_TABLES)

    def keep(self, row: FileRow) -> int:
        item = self._pickler.dumps(row)
        return self._spool.execute("INSERT INTO items (item) VALUES (?)", (item,)).lastrowid or 0

    def offer(self, kept: int, made_ref: MadeRef, identity: int, traits: RowTraits, spellings: Collection[int]) -> None:
        """Let a kept row be paired. `spellings` are the other keys that it may have been stored with."""
        self._spool.execute(
            "INSERT INTO file VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", (kept, made_ref.place, identity, *traits)
        )
        for spelling in spellings:
            self._spool.execute("INSERT OR IGNORE INTO spellings VALUES (?, ?)", (spelling, traits.key))

    def add_stored(self, rows: Iterable[tuple[str, MadeRef, RowTraits]]) -> None:
        self._spool.executemany(
            "INSERT INTO stored VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            ((ref, *made, *traits) for ref, made, traits in rows),
        )
        self._spool.execute(
            "UPDATE stored SET key = (SELECT key FROM spellings WHERE spelling = stored.key) "
            "WHERE key IN (SELECT spelling FROM spellings)"
        )
        self._spool.execute("CREATE INDEX file_by_key ON file (key)")

    def pair_same_file(self) -> None:
        """Pair with the rows that this very file added."""
        self._pair([_Rule("key, place")])

    def pair_versions(self, file_digest: str) -> None:
        """Pair with this file's known versions, rows that name their decision, and files that this one holds whole."""
        origins = self._spool.execute("SELECT DISTINCT origin FROM stored WHERE version = ?", (file_digest,)).fetchall()
        for (origin,) in origins:
            self._pair([*_UNCHANGED, *_EDITED], origin)
        if self._first_row(f"SELECT 1 FROM file WHERE identity != 0 AND {_FILE_LEFT}"):
            self._pair([rule._replace(file=f"{rule.file} AND {_IDENTIFIED}") for rule in _UNCHANGED])
        within = self._spool.execute(
            f"SELECT origin FROM stored WHERE {_STORED_LEFT} GROUP BY origin "
            f"HAVING min(key IN (SELECT key FROM file)) AND count(*) <= (SELECT count(*) FROM file WHERE {_FILE_LEFT}) "
            "ORDER BY count(*) DESC, min(id)"
        )
        for (origin,) in within.fetchall():
            if not self._may_continue(origin):
                continue
            self._spool.execute("SAVEPOINT whole")
            self._pair(_UNCHANGED, origin)
            if self._first_row(f"SELECT 1 FROM stored WHERE origin = ? AND {_STORED_LEFT}", origin):
                self._spool.execute("ROLLBACK TO whole")
            self._spool.execute("RELEASE whole")

    def pair_alike(self) -> int:
        """Pair whatever else may be the same row, and say how many pairs that made."""
        return self._pair([*_UNCHANGED, *_POSSIBLY_EDITED])

    def main_origin(self) -> str | None:
        """Return the digest of the earlier file with which this one has the most pairs."""
        found = self._first_row(
            "SELECT origin FROM pairs JOIN stored ON id = stored_id GROUP BY 1 ORDER BY count(*) DESC, 1"
        )
        return str(found[0]) if found else None

    def rows(self) -> Iterator[tuple[FileRow, str | None]]:
        """Yield the kept rows in their order, each with the ref of the stored row that it is paired with."""
        for item, ref in self._spool.execute(
            "SELECT item, ref FROM items LEFT JOIN pairs ON file_id = items.id "
            "LEFT JOIN stored ON stored.id = stored_id ORDER BY items.id"
        ):
            yield self._pickler.loads(item), ref

    def _may_continue(self, origin: str) -> bool:
        """Tell whether the file is as long as the earlier one, or has its first version's rows in their order.

        Stated confidences take few values, so a long file holds the rows of most short ones in some order.
        """
        if self._first_row(
            "SELECT 1 WHERE (SELECT count(*) FROM file) = (SELECT count(*) FROM stored WHERE origin = ?)", origin
        ):
            return True
        first_version = "FROM stored WHERE origin = ? AND version = origin"
        # Lines still match where rows that were rejected have been mended.
        if not self._first_row(f"SELECT {_LINE}, key {first_version} EXCEPT SELECT {_LINE}, key FROM file", origin):
            return True
        return self._keys(f"{first_version} ORDER BY {_LINE}", origin) in self._keys("FROM file ORDER BY id")

    def _keys(self, source: str, *values: str) -> bytes:
        return array("q", (key for (key,) in self._spool.execute(f"SELECT key {source}", values))).tobytes()

    def _pair(self, rules: Sequence[_Rule], origin: str | None = None) -> int:
        left = _STORED_LEFT if origin is None else f"origin = :origin AND {_STORED_LEFT}"
        shared = f"{_FILE_LEFT} AND key IN (SELECT key FROM stored WHERE {left})"
        made = 0
        for rule in rules:
            if not self._spool.execute(f"SELECT 1 FROM file WHERE {shared} LIMIT 1", {"origin": origin}).fetchone():
                break
            # In the file's order, one that is sorted by outcome would fill the pending rows with its hits.
            order = "id" if "answer" in rule.equal else "random()"
            numbered = f"{rule.equal}, row_number() OVER (PARTITION BY {rule.equal} ORDER BY"
            # Grouping sorts once, where a join would rest on the planner choosing to build an index.
            made += self._spool.execute(
                "INSERT INTO pairs SELECT max(file_id), max(stored_id) FROM ("
                f"SELECT id AS file_id, NULL AS stored_id, {numbered} {order}) AS n "
                f"FROM file WHERE {rule.file} AND {shared} "
                f"UNION ALL SELECT NULL, id, {numbered} id) FROM stored WHERE {rule.stored} AND {left}"
                f") GROUP BY {rule.equal}, n HAVING count(*) = 2",
                {"origin": origin},
            ).rowcount
        return made

    def _first_row(self, query: str, *values: str) -> tuple[object, ...] | None:
        found: tuple[object, ...] | None = self._spool.execute(f"{query} LIMIT 1", values).fetchone()
        return found
