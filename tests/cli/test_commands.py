"""Commands that need no running server, and starts that must fail."""

import json
import socket
import subprocess
import sys

import pytest

from tests.support.processes import Tunegate, eventually, free_port


@pytest.fixture
def command(tmp_path):
    with Tunegate(tmp_path) as command:
        yield command


def test_help_imports_nothing_heavy():
    code = (
        "import sys, tunegate.cli.main; print({'pydantic', 'numpy', 'torch', 'ray', 'httpx2'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_without_a_server_the_error_says_how_to_start_one(command):
    assert "Start one with 'tunegate serve'" in command.error("status")
    assert "No server" in json.loads(command.run("status", "--json").stdout)["error"]
    command.environment["TUNEGATE_URL"] = f"http://127.0.0.1:{free_port()}"
    assert "Cannot reach the server" in command.error("status")


def test_a_bad_start_names_its_cause(command):
    assert "beam_size" in command.error("serve", "--beam-size", 0)
    assert "not a language pair" in command.error("serve", "--port", 0, "--pair", "french")
    assert "Cannot read absent.toml" in command.error("serve", "--config", "absent.toml")
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "Cannot listen" in command.error("serve", "--port", taken.getsockname()[1])


def test_an_unreachable_model_is_an_error_and_no_fallback_for_a_named_pair(command, tmp_path):
    command.environment |= {"HF_ENDPOINT": f"http://127.0.0.1:{free_port()}", "HF_HOME": str(tmp_path / "empty")}
    error = command.error("serve", "--port", 0, "--pair", "en-fr")
    assert "Cannot get the model Helsinki-NLP/opus-mt-en-fr" in error
    assert "t5-small" not in error


def test_pulled_models_need_no_hub(command):
    pulled = command.json("models", "pull", "--pair", "en-de", "--model", "google-t5/t5-small")
    assert "MiniLM" in pulled["systems"]["en-de"]["embedder"]
    command.environment["HF_ENDPOINT"] = f"http://127.0.0.1:{free_port()}"
    command.serve("--pair", "en-de", "--model", "google-t5/t5-small")
    assert command.translate("Thank you.", target="de")["translatedText"] == "Vielen Dank."
    command.request("POST", "/admin/import", json={"examples": [["Hello.", "Hallo.", ""]]}).raise_for_status()
    assert eventually(lambda: command.system("en-de")["domains"].get("general", {}).get("drift"))["js_2gram"] == 1
    assert (command.home / "api-key").stat().st_mode & 0o077 == 0


def test_plugins_are_listed(command):
    names = {part["name"] for part in command.json("plugins")["plugins"]}
    assert {"translation", "finetune", "chrf", "bleu", "paper", "tables"} <= names
