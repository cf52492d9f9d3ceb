"""Checks of a reader and of a writer."""

from functools import partial
from typing import Any

from tunegate.cli.kit.bench import Bench, raising
from tunegate.cli.kit.findings import CannotRun, Checks, expect


def check_format(format: Any, bench: Bench) -> Checks:
    def declared() -> None:
        expect(isinstance(format.suffixes, tuple), "suffixes is not a tuple")
        expect(all(each == each.lower() for each in format.suffixes), "a suffix with capitals never matches")
        expect(not isinstance(format.kinds, str), f"kinds is a text: write ({format.kinds!r},)")
        for kind in {*format.kinds} - {"glossary"}:
            bench.registry.kinds[kind]

    yield "its kinds exist and its suffixes can match", declared
    yield "it handles a file", partial(raising, CannotRun("the kit has no file of its format"))
