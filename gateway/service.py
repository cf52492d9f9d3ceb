"""What the gateway does, apart from how any HTTP dialect spells it."""

import threading
from collections.abc import Sequence

from anyio import to_thread

from tunegate.core import Settings, TunegateError
from tunegate.core.home import Home
from tunegate.core.records import Feedback
from tunegate.core.registry import Registry
from tunegate.gateway.admission import Admission
from tunegate.gateway.releases import Releases
from tunegate.gateway.traffic import TrafficReporter


class Service:
    def __init__(self, settings: Settings) -> None:
        home = Home(settings)
        self.settings = settings
        self.store = home.artifacts()
        self._registry = Registry(settings)
        self.releases = Releases(self.store, self._registry, settings)
        self._admission = Admission()
        self._log = home.event_log(self.releases.snapshot.installation)
        self._traffic = TrafficReporter(self._log, settings.keep_traffic_text)
        self._stop = threading.Event()
        self._workers = [
            threading.Thread(target=self.releases.follow, args=(self._log, self._stop), daemon=True),
            threading.Thread(target=self.releases.keep_beating, args=(self._stop,), daemon=True),
            threading.Thread(target=self._traffic.keep_flushing, args=(self._stop,), daemon=True),
        ]
        for worker in self._workers:
            worker.start()

    async def predict(self, system: str, domain: str, inputs: Sequence[str]) -> tuple[list[str], str]:
        """The outputs, and the one version that made them all."""
        with self._admission.place(sum(map(len, inputs))):
            served = await self.releases.get(system)
            version = served.release.version_for(domain)
            model = served.models[version]
            if predict_async := getattr(model, "predict_async", None):
                outputs = await predict_async(inputs)
            else:
                outputs = await to_thread.run_sync(model.predict, inputs)
        self._traffic.record(served.spec.name, domain, inputs)
        return outputs, version

    def teach(self, feedback: Feedback) -> None:
        """Returns once the event log has it."""
        spec = self.releases.spec(feedback.system)
        for number, example in enumerate(feedback.examples):
            if fault := self._registry.kinds[spec.kind].fault(*example):
                raise TunegateError(f"Invalid request: pairs.{number}: {fault}. Nothing was stored.")
        self._log.append("feedback", [feedback.model_copy(update={"system": spec.name}).model_dump_json()])

    def close(self) -> None:
        self._stop.set()
        for worker in self._workers:
            worker.join()
        self.releases.close()
        self._log.close()
