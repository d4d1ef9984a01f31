"""What an import puts in temporary files holds no text that a category forbids storing."""

import io
import os
import sqlite3
import tempfile
from pathlib import Path

import pytest

from hitrate.files import encryption
from hitrate.files.sources import open_file
from hitrate.transfer import import_source

sqlite_only = pytest.mark.parametrize("database", ["sqlite"])
SECRET = "the patient's diagnosis"
ROWS = f"category,task,confidence,correct,correction\nmedical,{SECRET},0.9,1,true\n"


def test_a_pipe_is_encrypted_on_disk_and_can_be_read_from_any_position(monkeypatch, tmp_path):
    content, copy = SECRET.encode() * 100, tmp_path / "copy"
    monkeypatch.setattr(encryption, "TemporaryFile", lambda: copy.open("w+b"))
    read_end, write_end = os.pipe()
    os.write(write_end, content)
    os.close(write_end)
    with open(read_end) as pipe:
        monkeypatch.setattr("sys.stdin", pipe)
        with open_file(Path("-")) as file:
            for position in (1_001, 16, 7, 0):
                assert file.seek(0, io.SEEK_END) == len(content)
                file.seek(position)
                assert file.read() == content[position:]
    assert len(copy.read_bytes()) == len(content)
    assert SECRET.encode() not in copy.read_bytes()


@sqlite_only
def test_rows_are_encrypted_while_they_are_paired_and_sorted(cli, monkeypatch):
    Path("rows.csv").write_text(ROWS)
    assert cli("import", "rows.csv").status == 0
    spools, connect = [], sqlite3.connect

    class Spool(sqlite3.Connection):
        def close(self):
            self.commit()
            spools.append(self.serialize())
            super().close()

    monkeypatch.setattr(sqlite3, "connect", lambda name, **rest: connect(name, **rest) if name else Spool(name))
    assert cli("import", "rows.csv", "--as-evidence").status == 0
    assert [SECRET.encode() in spool for spool in spools] == [False] * 3


@sqlite_only
def test_a_dry_run_obeys_the_text_rules(cli, ledger, monkeypatch, tmp_path):
    Path("hitrate.toml").write_text("[categories.medical]\nstore_text = false\n")
    Path("rows.csv").write_text(ROWS + "public,the weather,0.9,1,\n")
    (folder := tmp_path / "temporary").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    written, import_rows = bytearray(), import_source.import_rows

    def import_and_look(*arguments, **options):
        summary = import_rows(*arguments, **options)
        for path in folder.glob("*/*"):
            written.extend(path.read_bytes())
        return summary

    monkeypatch.setattr(import_source, "import_rows", import_and_look)
    assert cli("import", "rows.csv", "--dry-run").status == 0
    assert b"the weather" in written
    assert SECRET.encode() not in written
