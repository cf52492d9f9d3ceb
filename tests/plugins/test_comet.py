"""The real unbabel-comet, in the environment that the product makes, on tiny models."""

import json
import pickle
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import numpy as np
import psutil
import pytest
import torch

from tests.support import toy_language
from tests.support.processes import alive, eventually, running, sockets
from tests.support.stack import gateway
from tunegate.controller import gate
from tunegate.controller.loop import preview
from tunegate.controller.monitor import Observation
from tunegate.core import Example, Settings, TunegateError, Unit
from tunegate.core.records import Release
from tunegate.core.registry import Registry
from tunegate.plugins.comet.environment import interpreter
from tunegate.plugins.comet.process import worker_in

GROUPS = {"comet": "quality", "comet-qe": "estimated"}


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    """Two callers find a half-made environment at the same moment."""
    home = tmp_path_factory.mktemp("home")
    folder = home / "cache/comet"
    (folder / "environment-unfinished-left/venv/bin").mkdir(parents=True)
    with ThreadPoolExecutor() as pool:
        assert len(set(pool.map(interpreter, [folder, folder]))) == 1
    with closing(worker_in(folder)):
        yield home


@pytest.fixture(scope="module")
def models(home, tmp_path_factory):
    folder = tmp_path_factory.mktemp("models")
    script = Path(__file__).parents[1] / "support/tiny_comet.py"
    subprocess.run([interpreter(home / "cache/comet"), "-I", script, folder], check=True, cwd=folder)
    return folder


@pytest.fixture(scope="module")
def expected(models):
    return json.loads((models / "expected.json").read_text())


def metric(home, name, model, **options):
    plugins = {name: {"model": str(model), **options}}
    return Registry(Settings(home=home, plugins=plugins, loop={"threads": 1})).metrics[name]


def rows(metric, segments):
    examples = [Example(id, "shop", each["src"], each.get("ref")) for id, each in enumerate(segments)]
    return metric.statistics([each["mt"] for each in segments], examples)


def fresh(seed, count=3):
    return [{"src": source, "mt": target, "ref": target} for source, target in toy_language.pairs(count, seed)]


def workers(parent=None):
    return running(alive(psutil.Process(parent).children()), "comet/worker.py")


def test_listing_the_metrics_installs_and_imports_nothing(tmp_path):
    code = (
        "import sys; from tunegate.core import Settings; from tunegate.core.registry import Registry;"
        "print(*Registry(Settings(home=sys.argv[1])).metrics, *sys.modules)"
    )
    names = set(subprocess.check_output([sys.executable, "-c", code, tmp_path], text=True).split())
    assert {"comet", "comet-qe"} <= names
    assert not names & {"torch", "huggingface_hub", "tunegate.plugins.comet.environment"}
    metrics = Registry(Settings(home=tmp_path)).metrics
    assert "Unbabel/wmt22-comet-da|revision:not fetched" in metrics["comet"].signature
    assert "Unbabel/wmt20-comet-qe-da|revision:not fetched|logistic" in metrics["comet-qe"].signature
    assert not any(tmp_path.iterdir())


def test_a_failed_set_up_names_its_cause_and_leaves_nothing(tmp_path, monkeypatch):
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    with pytest.raises(TunegateError, match=r"Cannot set up COMET's environment .*No matching distribution"):
        interpreter(tmp_path)
    assert not list(tmp_path.glob("environment-*"))


def test_there_is_one_environment_and_it_borrows_pytorch(home):
    [environment] = (home / "cache/comet").glob("environment-*")
    [site] = environment.glob("lib/*/site-packages")
    assert (site / "torch").resolve() == Path(torch.__file__).parent.resolve()
    assert (site / "transformers-4.57.6.dist-info").is_dir()


@pytest.mark.parametrize("model", ["da", "patched"])
def test_comet_gives_the_scores_of_the_library(home, models, expected, model):
    comet = metric(home, "comet", models / model)
    found = rows(comet, expected["segments"])
    assert expected["da"] != pytest.approx(expected["patched"], abs=1e-5)
    assert found[:, 0] == pytest.approx(100 * np.clip(expected[model], 0, 1), abs=1e-3)
    assert comet.score(found.sum(axis=0)) == pytest.approx(found[:, 0].mean())
    assert not comet.reference_free


@pytest.mark.parametrize("model", ["qe", "early"])
def test_the_reference_free_comet_reads_no_label_and_keeps_negative_scores_apart(home, models, expected, model):
    comet = metric(home, "comet-qe", models / model)
    found = rows(comet, [{"src": each["src"], "mt": each["mt"]} for each in expected["segments"]])
    assert comet.reference_free
    assert min(expected["qe"]) < -1
    assert found[:, 0] == pytest.approx(100 / (1 + np.exp(-np.array(expected["qe"]))), abs=1e-3)
    assert np.array_equal(rows(comet, expected["segments"]), found)


def test_empty_long_and_odd_texts_stay_in_range(home, models):
    comet = metric(home, "comet-qe", models / "qe", z_scores=False)
    found = rows(comet, [{"src": "cat dog.", "mt": text} for text in ("", "miaou " * 5000, "猫\n\0", "mauz wauz.")])
    assert all(0 <= score <= 100 for score in found[:, 0])
    assert found[-1].tolist() == [0, 1]
    assert rows(comet, []).shape == (0, 2)


def test_threads_agree_and_no_text_is_stored(home, models):
    comet, segments = metric(home, "comet", models / "da"), fresh(seed=1, count=200)
    with ThreadPoolExecutor() as pool:
        first, second, backwards = pool.map(lambda each: rows(comet, each), [segments, segments, segments[::-1]])
    assert np.array_equal(first, second) and np.array_equal(first, backwards[::-1])
    stored = b"".join(path.read_bytes() for path in (home / "cache/comet").glob("scores.sqlite*"))
    assert stored and b"miaou" not in stored and b"horse" not in stored


@pytest.mark.parametrize(
    ("name", "model", "cause"),
    [
        ("comet", "absent", "there is no hparams.yaml"),
        ("comet", "foreign", "holds datetime.date, and loading that could run code"),
        ("comet", "partial", "lacks weights.*estimator"),
        ("comet-qe", "da", "needs references"),
    ],
)
def test_an_unusable_model_is_an_error_that_says_why(home, models, name, model, cause):
    with pytest.raises(TunegateError, match=cause):
        rows(metric(home, name, models / model), fresh(seed=2))


def test_a_folder_is_known_by_its_content(home, models, tmp_path):
    shutil.copytree(models / "da", tmp_path / "model")
    comet, segments = metric(home, "comet", tmp_path / "model"), fresh(seed=3)
    signature, before = comet.signature, rows(comet, segments)
    shutil.copytree(models / "qe", tmp_path / "model", dirs_exist_ok=True)
    assert comet.signature != signature
    assert not np.allclose(rows(comet, segments), before)


def test_a_cached_hub_model_starts_offline_and_keeps_its_revision(home, models, expected, tmp_path, monkeypatch):
    def publish(name, source, revision):
        repository = tmp_path / f"models--{name.replace('/', '--')}"
        (repository / "refs").mkdir(parents=True, exist_ok=True)
        (repository / "refs/main").write_text(revision)
        return shutil.copytree(source, repository / "snapshots" / revision)

    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    comet, segments = metric(home, "comet", "toy/comet"), expected["segments"]
    with pytest.raises(TunegateError, match="Cannot get toy/comet for COMET from the Hugging Face hub"):
        rows(comet, segments)
    publish("toy-encoder", models / "encoder", "e" * 40)
    hparams = publish("toy/comet", models / "da", "a" * 40) / "hparams.yaml"
    hparams.write_text(hparams.read_text().replace(str(models / "encoder"), "toy-encoder"))
    first = rows(comet, segments)
    assert first[:, 0] == pytest.approx(100 * np.clip(expected["da"], 0, 1), abs=1e-3)
    publish("toy/comet", models / "qe", "b" * 40)
    assert np.array_equal(rows(comet, segments), first)
    assert "a" * 40 in comet.signature
    moved = metric(home, "comet", "toy/comet", revision="b" * 40)
    assert not np.allclose(rows(moved, segments), first)
    assert "b" * 40 in moved.signature


def test_comet_feeds_the_quality_matrix_the_features_and_the_gate(home, models, marian):
    plugins = {"comet": {"model": str(models / "da")}, "comet-qe": {"model": str(models / "qe")}}
    systems = {"en-fr": {"metrics": ["comet", "comet-qe", "chrf"]}}
    settings = {"systems": systems, "plugins": plugins, "loop": {"threads": 1, "cards": False}}
    with gateway(home, marian, controller=True, **settings) as client:
        workspace, pairs = client.workspace, toy_language.pairs(300, seed=4)
        system, knowledge = workspace.system("en-fr"), workspace.knowledge
        for part, test in ((pairs[:120], True), (pairs[120:], False)):
            knowledge.ledger.add_import(
                "en-fr", [Unit(*pair, "shop") for pair in part], "", test=test, preview=False
            )

        [prospect] = preview(workspace, system).prospects
        status = client.get("/admin/status", headers={"Authorization": "Bearer secret"}).json()["systems"]["en-fr"]
        for name in ("comet", "comet-qe"):
            assert 60 < status["quality"][name]["shop"] == prospect.features["shop"][f"{GROUPS[name]}.{name}.test"]
            assert 60 < prospect.features["shop"][f"{GROUPS[name]}.{name}.new"] <= 100
            assert f"model:{plugins[name]['model']}" in status["signatures"][name]

        seen = Observation(workspace, system)
        for version, wrong in (("v1", 60), ("v2", 0)):
            outputs = {
                each.id: toy_language.translate(each.input, "de" if place < wrong else "fr")
                for place, each in enumerate(seen.tests["shop"])
            }
            knowledge.scores.add_outputs(system.spec, version, outputs)
        verdicts, release = gate.admit(seen, "v2", Release(number=1, domains={"shop": "v1"}))
        gains = verdicts["shop"].gains()
        assert release.domains == {"shop": "v2"}
        assert 20 < verdicts["shop"].low < gains["comet"] < verdicts["shop"].high < gains["chrf"]
        assert gate.admit(seen, "v1", release)[1] == release


def test_a_dead_worker_is_replaced_when_a_score_is_not_in_the_cache(home, models):
    comet = metric(home, "comet", models / "da")
    known = rows(comet, fresh(seed=5))
    [worker] = workers()
    assert not sockets([worker])
    worker.kill()
    eventually(lambda: not workers())
    assert np.array_equal(rows(pickle.loads(pickle.dumps(comet)), fresh(seed=5)), known)
    assert not workers()
    assert rows(comet, fresh(seed=6))[:, 0].min() > 70
    assert [each.pid != worker.pid for each in workers()] == [True]


def test_a_worker_that_cannot_start_names_its_cause(home, models, tmp_path):
    python = tmp_path / "cache/comet" / interpreter(home / "cache/comet").relative_to(home / "cache/comet")
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", python.parents[1]], check=True)
    with pytest.raises(TunegateError, match=r"died twice .*No module named 'comet'"):
        rows(metric(tmp_path, "comet", models / "da"), fresh(seed=7))


def test_the_worker_ends_with_a_parent_that_is_killed(home, models):
    job = metric(home, "comet", models / "da"), ["miaou miaou."], [Example(0, "shop", "cat cat.", "miaou miaou.")]
    code = "import pickle, sys; metric, *job = pickle.load(sys.stdin.buffer); metric.statistics(*job)"
    with subprocess.Popen([sys.executable, "-c", code], stdin=subprocess.PIPE) as parent:
        parent.stdin.write(pickle.dumps(job))
        parent.stdin.flush()
        [worker] = eventually(lambda: workers(parent.pid))
        parent.kill()
    assert eventually(lambda: not alive([worker]))
