import pytest

from tunegate.controller.releasing import roll_back
from tunegate.core import TunegateError
from tunegate.core.records import Release
from tunegate.core.snapshot import read_snapshot


def promote(workspace, version):
    inventory, spec = workspace.knowledge.inventory, workspace.system(None).spec
    inventory.add_release(spec, Release(number=0, default=version, previous=inventory.release(spec).number))


def published(workspace):
    return read_snapshot(workspace.store).systems["probe"].release.default


def test_each_rollback_goes_further_back_and_can_be_undone(workspace):
    system = workspace.system(None)
    promote(workspace, "v1")
    promote(workspace, "v2")
    for expected in ("v1", "base"):
        roll_back(workspace, system, None)
        assert published(workspace) == expected
    with pytest.raises(TunegateError, match="no earlier release"):
        roll_back(workspace, system, None)
    assert roll_back(workspace, system, 2).number == 5
    assert published(workspace) == "v2"


def test_versions_belong_to_their_base_model_and_return_with_it(start):
    promote(start(), "v1")
    assert published(start(make="digital")) == "base"
    assert published(start()) == "v1"
