import shutil

import pytest

from hitrate.domain.errors import BadSettings, Invalid, JudgeUnavailable
from hitrate.domain.judge_config import JudgeConfig, JudgesConfig
from hitrate.judges.embedding import Embedder
from hitrate.judges.inspect_judges import list_judges, pull_models
from hitrate.judges.registry import Judges


def test_the_end_of_a_long_text_counts(embedder):
    start = "Thank you for your time. " * 60
    billing, delivery, refund, parcel = embedder.embed(
        [start + "Refund my payment. " * 30, start + "My parcel is late. " * 30, "a refund", "a late parcel"]
    )
    assert billing @ refund > delivery @ refund + 0.05
    assert delivery @ parcel > billing @ parcel + 0.05


def test_a_text_has_one_vector_whatever_comes_with_it(embedder):
    together = embedder.embed(["my card is lost", "a much longer text than the other one", "my bill is high"])
    assert together[2] == pytest.approx(embedder.embed(["my bill is high"])[0], abs=1e-5)


def test_a_folder_is_the_same_model_and_a_bad_one_is_named(embedder, tmp_path):
    assert Embedder(str(embedder.locate())).digest == embedder.digest
    with pytest.raises(JudgeUnavailable, match="no folder"):
        Embedder(str(tmp_path / "absent")).find()
    shutil.copy(embedder.locate() / "tokenizer.json", tmp_path)
    with pytest.raises(JudgeUnavailable, match=r"model\.onnx"):
        Embedder(str(tmp_path)).find()
    (tmp_path / "model.onnx").write_text("cut short")
    with pytest.raises(JudgeUnavailable, match="damaged"):
        Embedder(str(tmp_path)).embed(["a"])


def test_the_judge_is_listed_and_pulled(embedder):
    config = JudgesConfig(default="learned")
    [view] = list_judges(config)
    assert (view.name, view.signal, view.problem, view.downloads, view.hosts) == ("learned", "similarity", None, [], [])
    assert list(pull_models(config, None)) == [(embedder.source, embedder.locate())]


@pytest.mark.parametrize(
    "table", [JudgeConfig(model="learned", rotations=2), JudgeConfig(members=["learned", "openai:m"])]
)
def test_a_language_models_settings_are_refused(table):
    with pytest.raises(BadSettings, match="learned judge"):
        Judges(JudgesConfig(named={"mine": table}))


def test_a_language_model_names_its_own_limit_on_options():
    judge = Judges(JudgesConfig()).get("openai:m")
    judge.check_options(26)
    with pytest.raises(Invalid, match="at most 26"):
        judge.check_options(27)
