"""The knowledge store's tables. What depends on a model's weights carries its `base`."""

_FIRST_TABLES = """
CREATE TABLE systems (name TEXT PRIMARY KEY, spec TEXT NOT NULL, paused INTEGER NOT NULL DEFAULT 0);
CREATE TABLE versions (system TEXT, name TEXT, base TEXT, record TEXT, PRIMARY KEY (system, name));
CREATE TABLE releases (system TEXT, number INTEGER, base TEXT, record TEXT, PRIMARY KEY (system, number));

CREATE TABLE events (id TEXT PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE unreadable_events (payload TEXT, time REAL);
CREATE TABLE examples (
    id INTEGER PRIMARY KEY AUTOINCREMENT, system TEXT, domain TEXT, supplied_test INTEGER,
    input TEXT, label TEXT, time REAL, origin TEXT);
CREATE INDEX examples_by_input ON examples (system, domain, supplied_test, input);
CREATE INDEX examples_in_order ON examples (system, domain, id, time, origin);
CREATE TABLE tried (example INTEGER, base TEXT, decision INTEGER, harmful INTEGER, PRIMARY KEY (example, base));
CREATE TABLE generations (system TEXT, number INTEGER, tests TEXT, PRIMARY KEY (system, number));

CREATE TABLE outputs (model TEXT, example INTEGER, output TEXT, PRIMARY KEY (model, example));
CREATE TABLE quality (model TEXT, generation INTEGER, domain TEXT, scores TEXT,
    PRIMARY KEY (model, generation, domain));

CREATE TABLE decisions (id INTEGER PRIMARY KEY AUTOINCREMENT, system TEXT, state TEXT, started REAL, record TEXT);
CREATE TABLE impacts (system TEXT, base TEXT, tactic TEXT, record TEXT);

CREATE TABLE traffic_counts (system TEXT, domain TEXT, hour INTEGER, count INTEGER,
    PRIMARY KEY (system, domain, hour));
CREATE TABLE traffic_inputs (id INTEGER PRIMARY KEY AUTOINCREMENT, system TEXT, domain TEXT, time REAL, input TEXT);
CREATE INDEX traffic_inputs_in_order ON traffic_inputs (system, domain, id)
"""

MIGRATIONS = [_FIRST_TABLES]
