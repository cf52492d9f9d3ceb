"""COMET, with and without a reference, from unbabel-comet."""

from tunegate.core import Metric, Settings, hookimpl
from tunegate.core.home import Home
from tunegate.core.settings import usable_cores


@hookimpl
def metrics(settings: Settings) -> list[Metric]:
    from tunegate.plugins.comet.metric import Comet, Options, ReferenceFreeOptions

    folder, threads = Home(settings).cache / "comet", settings.loop.threads or usable_cores()
    return [
        Comet("comet", settings.section("comet", Options), folder, threads, reference_free=False),
        Comet("comet-qe", settings.section("comet-qe", ReferenceFreeOptions), folder, threads, reference_free=True),
    ]
