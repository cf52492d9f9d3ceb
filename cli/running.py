"""Commands that run here, not in a server: `serve`, `demo` and `models pull`."""

from typing import Annotated, Any, Literal

import typer

from tunegate.cli.options import AsJson, ConfigFile, ModelName, Pairs
from tunegate.cli.output import emit, log_to_stderr, say, table

app = typer.Typer()
models = typer.Typer(help="Manage base models.", no_args_is_help=True)
app.add_typer(models, name="models")


@app.command()
def serve(
    pair: Pairs = None,
    model: ModelName = None,
    beam_size: Annotated[int | None, typer.Option(help="1, the default, is greedy search.")] = None,
    host: Annotated[
        str | None, typer.Option(help="Default: 127.0.0.1. Any other needs a key to translate.")
    ] = None,
    port: Annotated[int | None, typer.Option(help="Default: 5000. With 0, any free one.")] = None,
    config: ConfigFile = None,
    as_json: AsJson = False,
) -> None:
    """Start the gateway and the controller."""
    from tunegate.cli.supervisor import run_server
    from tunegate.core.settings import load_settings

    def show(ready: dict[str, Any]) -> None:
        systems = ", ".join(f"{name} ({model})" for name, model in ready["systems"].items())
        say(f"Serving {systems} at {ready['url']}. Ctrl-C stops it.")
        say(f"The key for feedback and administration is in {ready['key']}.")

    log_to_stderr()
    settings = load_settings(config, pairs=pair or None, model=model, beam_size=beam_size, host=host, port=port)
    run_server(settings, lambda ready: emit(ready, as_json, show))


@app.command()
def demo(
    subject: Annotated[Literal["translation", "fraud"], typer.Argument()] = "translation",
    model: ModelName = None,
    as_json: AsJson = False,
) -> None:
    """Run the whole loop in a throw-away home: on real translations, or on simulated card fraud."""
    from tunegate.cli import demo, fraud_demo

    result = fraud_demo.run_demo(not as_json) if subject == "fraud" else demo.run_demo(model, not as_json)
    emit(result, as_json, lambda _: None)


@models.command()
def pull(pair: Pairs = None, model: ModelName = None, config: ConfigFile = None, as_json: AsJson = False) -> None:
    """Fetch everything that 'serve' needs to start offline."""
    from tunegate.cli.selection import recorded_systems, wanted_systems
    from tunegate.controller.registration import prepare_systems
    from tunegate.core import TunegateError
    from tunegate.core.registry import Registry
    from tunegate.core.settings import load_settings

    log_to_stderr()
    settings = load_settings(config, pairs=pair or None, model=model)
    recorded = recorded_systems(settings)
    specs, unavailable = prepare_systems(wanted_systems(settings, recorded), recorded, Registry(settings))
    unavailable |= {spec.name: spec.cannot_learn for spec in specs if spec.cannot_learn}
    if unavailable:
        raise TunegateError(" ".join(f"{name}: {reason}" for name, reason in unavailable.items()))
    rows = [(spec.name, spec.options.get("model"), spec.base[:12]) for spec in specs]
    pulled = {"systems": {spec.name: spec.options for spec in specs}}
    emit(pulled, as_json, lambda _: table(("system", "model", "revision"), rows))
