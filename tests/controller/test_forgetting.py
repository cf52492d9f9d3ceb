"""Which versions a forgotten example takes with it, and what is left of it in the store."""

import sqlite3
from contextlib import closing

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tunegate.controller.knowledge import Knowledge
from tunegate.controller.knowledge.lineage import holding, rolled_back, without
from tunegate.controller.knowledge.purge import Selection
from tunegate.controller.knowledge.schema import MIGRATIONS
from tunegate.controller.records import Decision
from tunegate.core import Spec, Unit, Version
from tunegate.core.database import Database
from tunegate.core.records import Feedback, Release, Traffic

SPEC = Spec(name="s", kind="k", base="b")


def version(number, parent="base", domain="shop", **more):
    return Version(name=f"v{number}", parent=parent, domain=domain, tactic="t", decision=number, recipe={}, **more)


@pytest.fixture
def knowledge(tmp_path):
    with closing(Knowledge(tmp_path / "knowledge.sqlite")) as knowledge:
        knowledge.inventory.register(SPEC)
        yield knowledge


def bring(knowledge, *pairs, key="vendor"):
    units = [Unit(*pair, "shop") for pair in pairs]
    return knowledge.ledger.add_import("s", units, "file", test=False, preview=False, key=key)[0]


def begin_run(knowledge):
    id = knowledge.history.save(Decision(system="s", trigger="request"))
    knowledge.examples.mark_shown(SPEC, knowledge.examples.in_view(SPEC), id)
    return id


def find(knowledge, **chosen):
    return knowledge.purge.find("s", Selection.model_validate(chosen))


def test_a_version_holds_what_its_domain_had_then_and_what_its_sources_held():
    versions = [
        *(version(1), version(2, "v1"), version(3, domain="news")),
        *(version(4, "v2", "news"), version(5, "v3", "news", draws_on=["v4"]), version(6)),
    ]
    assert holding(versions, [("shop", 2, 5)]) == {"v2", "v4", "v5"}
    assert holding(versions, [("shop", 2, float("inf"))]) == {"v2", "v4", "v5", "v6"}


def test_what_descends_from_a_rolled_back_version_is_barred_too():
    releases = [
        Release(number=0),
        Release(number=1, default="v1"),
        Release(number=2, reason="rollback to release 0"),
    ]
    assert rolled_back([version(1), version(2, "v1"), version(3)], releases) == {"v1", "v2"}


@given(st.lists(st.tuples(st.sampled_from(["a", "b", None]), st.booleans()), max_size=12))
def test_no_release_names_a_withdrawn_version_and_each_domain_gets_its_last_clean_one(promotions):
    releases, withdrawn, last_clean = [Release(number=0)], set(), {"a": "base", "b": "base", None: "base"}
    for number, (domain, is_withdrawn) in enumerate(promotions, 1):
        before, name = releases[-1], f"v{number}"
        domains = {it: before.version_for(it) for it in "ab"} | ({domain: name} if domain else {})
        releases.append(
            Release(number=number, domains=domains, default=before.default if domain else name, previous=number - 1)
        )
        withdrawn |= {name} if is_withdrawn else set()
        last_clean |= {} if is_withdrawn else {domain: name}
    clean = without(releases, withdrawn)
    assert not any(release.versions() & withdrawn for release in clean)
    assert {it: clean[-1].version_for(it) for it in last_clean} == last_clean


@pytest.mark.parametrize(
    "chosen",
    [{"texts": ["where is IT?"]}, {"texts": ["POISON"]}, {"import": 1}, {"key": "vendor"}, {"containing": "ois"}],
)
@pytest.mark.parametrize("deleted_before", [False, True])
def test_a_pair_is_traced_however_it_is_named_and_even_if_it_was_deleted_during_its_run(
    knowledge, chosen, deleted_before
):
    batch = bring(knowledge, ("Where  is it?", "Poison"))
    run = begin_run(knowledge)
    if deleted_before:
        knowledge.ledger.undo_import("s", batch)
    found = find(knowledge, **chosen)
    later = {"v2"} - {"v2" * deleted_before}
    assert holding([version(run), version(run + 1)], found.traces["b"]) == {"v1", *later}
    knowledge.purge.remove("s", Selection.model_validate(chosen), found)
    assert (knowledge.examples.counts("s"), knowledge.examples.deleted(SPEC)) == ({}, [])


def test_a_key_or_an_import_forgets_only_what_nobody_else_gave(knowledge):
    bring(knowledge, ("a", "1"), ("b", "2"), ("c", "3"))
    bring(knowledge, ("a", "1"), ("d", "4"), key="staff")
    for key, pair in (("staff", ("b", "2")), ("vendor", ("e", "5"))):
        knowledge.ledger.add_feedback(Feedback(system="s", domain="shop", examples=[pair], key=key))
    assert sorted(find(knowledge, key="vendor").examples) == [("c", "3"), ("e", "5")]
    assert find(knowledge, **{"import": 1}).examples == [("c", "3")]


def test_text_that_was_only_ever_translated_leaves_the_files_too(knowledge, tmp_path):
    secret = "My card number is 4111 1111."
    knowledge.traffic.add([Traffic(system="s", count=2, inputs=[f"Hello. {secret}", "Goodbye."])])
    knowledge.purge.remove("s", Selection(texts=[secret]), find(knowledge, texts=[secret]))
    knowledge.scrub()
    assert knowledge.traffic.inputs("s", "general") == ["Goodbye."]
    assert not any(b"4111" in path.read_bytes() for path in tmp_path.iterdir())


def test_a_store_from_before_lineage_was_kept_opens_whole_and_can_forget(tmp_path):
    Database(path := tmp_path / "knowledge.sqlite", MIGRATIONS[:2]).close()
    with closing(sqlite3.connect(path)) as sql, sql:
        sql.execute("INSERT INTO systems (name, spec) VALUES ('s', ?)", (SPEC.model_dump_json(),))
        sql.execute("""INSERT INTO examples VALUES (7, 's', 'shop', 0, x'01', '', '', 0, 1, 0, 0, '"a"', '"b"')""")
        sql.execute("INSERT INTO claims VALUES (7, 0, 0, 0)")
        sql.execute("INSERT INTO tried VALUES (7, 'b', 1, 0)")
        sql.execute("INSERT INTO traffic_counts VALUES ('s', 'shop', 5, 9)")
        record = version(1).model_dump_json(include={"name", "parent", "domain", "tactic", "decision", "recipe"})
        sql.execute("INSERT INTO versions VALUES ('s', 'v1', 'b', ?)", (record,))
    with closing(Knowledge(path)) as knowledge:
        [stored] = knowledge.inventory.versions(SPEC)
        assert (stored.newest, knowledge.traffic.counts("s")) == (7, {"shop": 9})
        assert holding([stored], find(knowledge, texts=["b"]).traces["b"]) == {"v1"}
        assert find(knowledge, key="any").ids == []
