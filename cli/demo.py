"""`demo`: a real server in a throw-away home, taken through the loop and narrated."""

from pathlib import Path
from typing import Any

from tunegate.cli.client import Client
from tunegate.cli.demo_text import django_pairs
from tunegate.cli.explanation import explain_decision
from tunegate.cli.output import say
from tunegate.cli.progress import progress
from tunegate.cli.throwaway import throwaway_server
from tunegate.core import TunegateError

_DOMAIN = "web-admin"
_TEST_PAIRS = 200
_LATER_PAIRS = 100
_SENTENCES_SHOWN = 6


def run_demo(model: str | None, narrate: bool) -> dict[str, Any]:
    tell = say if narrate else lambda _: None
    pairs = django_pairs()
    tests, later, first = pairs[:_TEST_PAIRS], pairs[-_LATER_PAIRS:], pairs[_TEST_PAIRS:-_LATER_PAIRS]
    shown = [(source, human) for source, human in tests if 4 <= len(source.split()) <= 12]
    decisions = []

    tell("== Starting an English-to-French server in a throw-away home.")
    model = str(Path(model).resolve()) if model and Path(model).is_dir() else model
    with throwaway_server([f"--model={model}"] * bool(model), {}) as client:

        def learn_from(corrections: list[tuple[str, str]]) -> None:
            _import(client, corrections, test=False)
            with progress(client, "deciding"):
                decisions.append(client.outcome_of(client.admin("POST", "adapt")))
            if decisions[-1]["error"]:
                raise TunegateError(decisions[-1]["error"])
            if narrate:
                explain_decision(decisions[-1])

        def translate() -> tuple[list[str], str]:
            return client.translate(
                [source for source, _ in shown], {"source": "en", "target": "fr", "domain": _DOMAIN}
            )

        client.admin("POST", "pause")  # each pass is asked for, to keep in step with the story
        model = client.admin("GET", "spec")["options"]["model"]
        before, _ = translate()
        tell(f"It serves {model}.")
        tell(f"\n== {len(first)} corrections arrive, and {len(tests)} more pairs are set aside as a test set.")
        tell("They are Django's interface texts, as its French translation team wrote them.\n")
        _import(client, tests, test=True)
        learn_from(first)
        after, version = translate()
        tell(f"\n== The same server now answers with {version}. The first test sentences that changed:")
        sentences = [
            {"source": source, "before": old, "after": new, "human": human}
            for (source, human), old, new in zip(shown, before, after, strict=True)
            if old != new
        ][:_SENTENCES_SHOWN]
        for sentence in sentences:
            tell("".join(f"\n  {name:<7}{text}" for name, text in sentence.items()))
        tell(f"\n== {len(later)} more corrections arrive. A cron job would fine-tune again.\n")
        learn_from(later)
    tell("\n== Done, and the home is deleted. For your own text: tunegate serve, then tunegate import FILE.")
    return {"model": model, "decisions": decisions, "sentences": sentences}


def _import(client: Client, pairs: list[tuple[str, str]], *, test: bool) -> None:
    client.admin("POST", "import", {"examples": [(*pair, _DOMAIN) for pair in pairs], "test": test})
