from contextlib import closing

import pytest

from tunegate.core import TunegateError
from tunegate.core.database import Database

FIRST, SECOND = "CREATE TABLE t (a)", "ALTER TABLE t ADD b DEFAULT 2"


def test_migrations_run_once_and_a_newer_file_is_refused(tmp_path):
    path = tmp_path / "store.sqlite"
    with closing(Database(path, [FIRST])) as database:
        database.rows("INSERT INTO t VALUES (1)")
    with closing(Database(path, [FIRST, SECOND])) as database:
        assert database.rows("SELECT * FROM t") == [(1, 2)]
    with pytest.raises(TunegateError, match="newer tunegate"):
        Database(path, [FIRST])


def test_an_inner_transaction_falls_with_the_outer(tmp_path):
    with closing(Database(tmp_path / "store.sqlite", [FIRST])) as database:
        with pytest.raises(KeyError), database.transaction():
            with database.transaction() as sql:
                sql.execute("INSERT INTO t VALUES (1)")
            raise KeyError
        assert database.rows("SELECT * FROM t") == []
