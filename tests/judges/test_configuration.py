import json

import pytest

from hitrate.domain.errors import BadSettings, JudgeUnavailable
from hitrate.judges.registry import Judges
from hitrate.settings import load_settings
from tests.judges.asking import ask
from tests.support.providers import KEY, Anthropic, OpenAI, openai_error

pytestmark = pytest.mark.parametrize("database", ["sqlite"])


@pytest.fixture
def configured(tmp_path, environment):
    def load(toml="", **variables):
        (tmp_path / "hitrate.toml").write_text(toml)
        return load_settings({**environment, "HITRATE_CONFIG": str(tmp_path / "hitrate.toml"), **variables}).judges

    return load


@pytest.mark.parametrize(
    ("toml", "complaint"),
    [
        ('judges.x.model = "gpt"', "'gpt' is not a judge"),
        ('categories.c.judge = "strnog"\njudges.strong.model = "openai:m"', "'strnog' is not a judge.*strong"),
        ('judges.x = {model = "openai:m", api_key = "secret"}', "does not belong in a file"),
        ('judges.x = {model = "openai:m", url = "localhost:8080"}', "must look like"),
        ('judges.x = {model = "openai:m", url = "http://me:secret@127.0.0.1/v1"}', "URLs get logged"),
        ('judges.x = {model = "openai:m", url = "http://127.0.0.1/v1?key=secret"}', "URLs get logged"),
        ('judges.x = {model = "openai:m", signl = "votes"}', "signl is not a known field"),
        ('judges.x = {model = "openai:m", signal = "votes", temperature = 0}', "all would be the same"),
        ('judges.x = {model = "openai:m", extra_body = {messages = []}}', "sets that itself"),
        ('judges.x = {model = "anthropic:m", signal = "logprob"}', "no token probabilities"),
        ('judges.x = {model = "local:m", url = "http://127.0.0.1"}', "url does not apply"),
        ('judges.x = {model = "local:m", headers.a = "b"}', "headers does not apply"),
        ('judges.x = {model = "openai:m", headers.api-key = "secret"}', "Name its variable"),
        ('judges.x = {model = "openai:m", header_secrets.KEY = "x"}', "Name its variable"),
        ('judges.x = {model = "openai:m", headers_env.api-key = "sk-secret"}', "not its value"),
        ('judges.x = {model = "openai:m", headers."a:" = "b"}', "in its name"),
        ('judges.x = {model = "openai:m", headers.a = "secret\\nb: c"}', "line break"),
        ('judges.x = {model = "openai:m", headers.a = "b", headers_env.A = "B"}', "given twice"),
        ('judges.x = {model = "openai:m", headers.Content-Length = "1"}', "sets that itself"),
        ('judges.x.members = ["openai:m"]', "two or more members"),
        ('judges.x.members = ["x", "openai:m"]', "List judges only"),
        (
            'judges.x = {members = ["y", "local:m"], signal = "votes"}\n'
            'judges.y = {model = "openai:m", signal = "logprob"}',
            "mixes the signals",
        ),
    ],
)
def test_a_mistake_in_the_file_is_named_at_start(configured, toml, complaint):
    with pytest.raises(BadSettings, match=complaint) as raised:
        Judges(configured(toml))
    assert "secret" not in raised.value.message.replace("holds a secret", "").replace("A secret", "")


def test_a_key_that_lies_in_the_environment_switches_nothing_on(configured):
    keys = {"OPENAI_API_KEY": KEY, "ANTHROPIC_API_KEY": KEY}
    assert Judges(configured(**keys, HITRATE_JUDGE_API_KEY=KEY)).for_category("c").name.startswith("local:")
    with pytest.raises(JudgeUnavailable, match="Set HITRATE_JUDGE_API_KEY"):
        Judges(configured(**keys, HITRATE_JUDGE="openai:m")).for_category("c").check()


def test_the_default_judges_key_goes_to_no_other_server(configured, open_judges, start, provider):
    other = start(OpenAI)
    toml = f'judges.other = {{model = "openai:m", url = "{other.url}"}}'
    judges = open_judges(
        configured(toml, HITRATE_JUDGE="openai:m", HITRATE_JUDGE_URL=provider.url, HITRATE_JUDGE_API_KEY=KEY)
    )
    ask(judges.get("other"))
    ask(judges.for_category("c"))
    assert KEY in str(provider.headers)
    assert KEY not in str(other.headers)
    assert judges.plan("anthropic:m").models[0].key is None


@pytest.mark.parametrize("kind", [OpenAI, Anthropic])
def test_headers_are_sent_and_reach_no_fingerprint_or_message(configured, open_judges, start, kind):
    provider, secret = start(kind), "lower_case_secret"
    table = f'model = "{kind.__name__.lower()}:m", url = "{provider.url}"'
    toml = f"""
        judges.plain = {{{table}}}
        judges.it = {{{table}, headers.anthropic-workspace-id = "w1", headers_env.api-key = "AZURE_KEY"}}
    """
    config = configured(toml, AZURE_KEY=secret)
    judges = open_judges(config)
    assert ask(judges.get("plain")).judge == ask(judges.get("it")).judge
    assert provider.headers[-1].items() >= {"anthropic-workspace-id": "w1", "api-key": secret}.items()
    assert "api-key" not in provider.headers[0]
    provider.intercept = lambda body: openai_error(401, secret, code=secret)
    with pytest.raises(JudgeUnavailable) as raised:
        ask(judges.get("it"))
    assert secret not in f"{raised.value} {config!r}"
    with pytest.raises(JudgeUnavailable, match="needs the variable AZURE_KEY"):
        open_judges(configured(toml)).get("it").check()


def test_another_judges_secret_header_does_not_go_to_the_default_judges_server(configured, provider):
    toml = 'judges.other = {model = "openai:m", headers_env.api-key = "OTHER_KEY"}'
    config = configured(toml, HITRATE_JUDGE="openai:m", HITRATE_JUDGE_URL=provider.url, OTHER_KEY=KEY)
    assert Judges(config).plan("other").models[0].url != provider.url


def test_the_list_says_what_each_judge_is_for_and_what_it_lacks(cli, tmp_path, provider, monkeypatch):
    (tmp_path / "hitrate.toml").write_text(
        f"""
        judges.near = {{model = "openai:small", url = "{provider.url}", api_key_env = "NEAR_KEY"}}
        judges.board.members = ["near", "anthropic:large"]
        categories.refunds.judge = "board"
        """
    )
    monkeypatch.setenv("NEAR_KEY", KEY)
    monkeypatch.setenv("HITRATE_JUDGE", "near")
    near, board = json.loads(cli("judge", "list", "--json").out)["judges"]
    assert (near["default"], near["problem"], board["categories"]) == (True, None, ["refunds"])
    shown = cli("judge", "list").out
    assert "Unavailable: anthropic:large needs a key" in shown
    assert KEY not in shown
    assert "nothing to download" in cli("judge", "pull").out
    assert provider.requests == []
