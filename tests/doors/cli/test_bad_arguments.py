"""What the command line says about bad flags, settings and output."""

import io
import sys

import pytest

from hitrate.settings import load_settings

pytestmark = pytest.mark.parametrize("database", ["sqlite"])


def test_a_filter_that_is_given_twice_is_refused_and_not_half_obeyed(cli):
    for command, status in {"erase": 2, "check": 3, "bins": 2, "report": 2, "export": 2}.items():
        ran = cli(command, "--category", "a", "--category", "b")
        assert (ran.status, "--category is given 2 times" in ran.err) == (status, True), command
    assert "names a key twice" in cli("erase", "--metadata", "user=1", "--metadata", "user=2").err
    assert cli("erase", "--metadata", "user=1", "--metadata", "team=2").status == 0


def test_a_misspelt_variable_is_pointed_out(environment, caplog):
    load_settings(environment | {"HITRATE_JUDGE_KEY": "hunter2", "HITRATE_PORT": "tcp://127.0.0.1:8000"})
    assert caplog.messages == ["HITRATE_JUDGE_KEY is not a setting. Did you mean HITRATE_JUDGE_API_KEY?"]


def test_a_name_that_the_output_cannot_encode_is_spelt_out(cli, api, monkeypatch):
    api.record(confidence=0.9, category="日本")
    with monkeypatch.context() as patch:
        patch.setattr(sys, "stdout", output := io.TextIOWrapper(io.BytesIO(), "cp1252"))
        assert cli("bins").status == 0
    assert rb"\u65e5\u672c" in output.buffer.getvalue()


def test_a_command_names_the_cause_without_a_traceback(cli, monkeypatch, tmp_path):
    def complaint(*arguments):
        ran = cli(*arguments)
        assert (ran.status, ran.out, ran.err.count("\n")) == (1, "", 1)
        return ran.err

    assert "since must be an ISO 8601 time" in complaint("bins", "--since", "yesterday")
    assert "edges must be numbers" in complaint("spec", "declare", "s", "--edges", "0;1")
    assert "must be 'decide', 'outcomes'" in complaint("token", "create", "t", "--scope", "write")
    assert "Say what to erase" in complaint("erase")
    (tmp_path / "hitrate.toml").write_text("[categories.a]\nstore_txt = false\n")
    assert "categories.a.store_txt is not a known field" in complaint("bins")
    (tmp_path / "hitrate.toml").unlink()
    (tmp_path / "notes.txt").write_text("Not a database. " * 100)
    for url, message in {
        "mysql://user:hunter2@localhost/db": "must look like",
        "postgres://user:p@hunter2@127.0.0.1:1/db": "write it as %40",
        "postgres://user:hunter2@127.0.0.1:1/db?sslmod=require": "the parameter 'sslmod'",
        "postgres://user:hunter2@127.0.0.1:1/db?connect_timeout=5s": "must be a plain number",
        "hitrate.db": "must look like",
        "sqlite://": "would lose every row",
        "sqlite:///notes.txt": "not a database",
    }.items():
        monkeypatch.setenv("HITRATE_DATABASE_URL", url)
        assert message in complaint("bins")
        assert "hunter2" not in complaint("bins")
