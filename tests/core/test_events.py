"""One contract for both event logs."""

import threading
import time
from contextlib import closing

import pytest

from tunegate.core import events
from tunegate.core.redis_log import RedisLog
from tunegate.core.sqlite_log import SqliteLog


@pytest.fixture(params=["sqlite", "redis"])
def connect(request, tmp_path):
    url = request.getfixturevalue("redis_server").url if request.param == "redis" else None
    opened = []

    def connect():
        opened.append(RedisLog(url, "one") if url else SqliteLog(tmp_path / "events.sqlite"))
        return opened[-1]

    yield connect
    for log in opened:
        log.close()


def payloads(deliveries):
    return [delivery.payload for delivery in deliveries]


def test_an_event_comes_again_until_it_is_acknowledged(connect):
    assert connect().consume("feedback", 10) == []
    connect().append("feedback", ["a", "é", "a"])
    first = connect().consume("feedback", 2)
    assert payloads(first) == ["a", "é"]
    after_a_crash = connect()
    assert after_a_crash.consume("feedback", 2) == first
    after_a_crash.acknowledge("feedback", [each.position for each in first])
    assert payloads(after_a_crash.consume("feedback", 10)) == ["a"]
    assert payloads(after_a_crash.tail("feedback", None, 0)) == ["a"]


def test_streams_are_separate(connect):
    log = connect()
    log.append("traffic", ["t"])
    assert log.consume("feedback", 10) == log.tail("control", None, 0) == []
    assert payloads(log.consume("traffic", 10)) == ["t"]


def test_every_reader_of_a_tail_gets_what_comes_next(connect):
    writer, readers = connect(), [connect(), connect()]
    writer.append("control", ["first"])
    [first] = readers[0].tail("control", None, 0)
    timer = threading.Timer(0.2, writer.append, ("control", ["second"]))
    timer.start()
    assert [payloads(reader.tail("control", first.position, 4)) for reader in readers] == [["second"]] * 2
    timer.join()


def test_traffic_is_bounded_and_feedback_is_not(connect, monkeypatch):
    monkeypatch.setitem(events.MOST_EVENTS, "traffic", 3)
    log = connect()
    for stream in ("traffic", "feedback"):
        log.append(stream, list("abcde"))
    assert payloads(log.consume("traffic", 10)) == list("cde")
    assert payloads(log.consume("feedback", 10)) == list("abcde")


def test_traffic_ages_out_and_feedback_does_not(connect, monkeypatch):
    log = connect()
    for stream in ("traffic", "feedback"):
        log.append(stream, ["old"])
    next_week = time.time() + events.RETENTION_SECONDS + 60
    monkeypatch.setattr(time, "time", lambda: next_week)
    for stream in ("traffic", "feedback"):
        log.append(stream, ["new"])
    assert "old" not in payloads(log.consume("traffic", 10))
    assert payloads(log.consume("feedback", 10)) == ["old", "new"]


def test_feedback_that_waits_in_sqlite_moves_to_redis(redis_server, tmp_path):
    with closing(SqliteLog(tmp_path / "log.sqlite")) as old, closing(RedisLog(redis_server.url, "one")) as new:
        old.append("feedback", [str(number) for number in range(150)])
        events.move_feedback(old, new)
        assert payloads(new.consume("feedback", 200)) == [str(number) for number in range(150)]
        assert old.consume("feedback", 1) == []


def test_installations_on_one_redis_do_not_meet(redis_server):
    with closing(RedisLog(redis_server.url, "one")) as one, closing(RedisLog(redis_server.url, "two")) as two:
        one.append("feedback", ["mine"])
        assert two.consume("feedback", 10) == []
        redis_server.stop()
        with pytest.raises(events.LogUnavailable):
            one.append("feedback", ["lost"])
