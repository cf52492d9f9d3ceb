import time

from tunegate.controller.drift import DriftWatch
from tunegate.controller.intake import Intake
from tunegate.controller.monitor import domain_weights
from tunegate.core import Unit
from tunegate.core.events import RETENTION_SECONDS
from tunegate.core.records import Feedback, Traffic


def deliver(workspace, stream, *events):
    workspace.log.append(stream, [each if isinstance(each, str) else each.model_dump_json() for each in events])
    Intake(workspace).drain()
    assert workspace.log.consume(stream, 10) == []


def labels(workspace):
    return [example.label for example in workspace.knowledge.examples.in_view(workspace.system(None).spec)]


def correction(label):
    return Feedback(system="probe", examples=[(1, label)])


def test_a_correction_can_go_back_but_a_retry_adds_nothing(workspace):
    first = correction(5)
    deliver(workspace, "feedback", first, correction(5), correction(6), first, correction(5))
    assert labels(workspace) == [5, 6, 5]


def test_an_unreadable_event_does_not_block_the_log(workspace):
    deliver(workspace, "feedback", "{not json", correction(5))
    assert labels(workspace) == [5]


def test_importing_an_old_file_again_does_not_undo_a_correction(workspace):
    intake, system = Intake(workspace), workspace.system(None)
    intake.store_import(system, [Unit(1, 5, "general")])
    deliver(workspace, "feedback", correction(6))
    assert intake.store_import(system, [Unit(1, 5, "general")]) == (None, 0)
    assert labels(workspace) == [5, 6]


def test_traffic_gives_weights_and_drift_and_is_gone_after_a_week(workspace):
    long_ago = time.time() - RETENTION_SECONDS - 7200
    deliver(workspace, "feedback", correction(5))
    deliver(
        workspace,
        "traffic",
        Traffic(system="probe", domain="oven", count=60, inputs=[11]),
        Traffic(system="probe", domain="cellar", count=999, inputs=[0], time=long_ago),
    )
    DriftWatch(workspace).refresh()
    traffic = workspace.knowledge.traffic
    assert workspace.system(None).drift == {"oven": {"shift": 10}}
    assert domain_weights(traffic.counts("probe"), ["oven", "cellar"]) == {"oven": 0.8, "cellar": 0.2}
    assert traffic.inputs("probe", "cellar") == []
