"""The knowledge store's tables. What depends on a model's weights carries its `base`."""

_FIRST_TABLES = """
CREATE TABLE systems (name TEXT PRIMARY KEY, spec TEXT NOT NULL, paused INTEGER NOT NULL DEFAULT 0,
    deletions INTEGER NOT NULL DEFAULT 0);
CREATE TABLE versions (system TEXT, name TEXT, base TEXT, record TEXT, PRIMARY KEY (system, name));
CREATE TABLE releases (system TEXT, number INTEGER, base TEXT, record TEXT, PRIMARY KEY (system, number));

CREATE TABLE keys (hash TEXT PRIMARY KEY, id TEXT UNIQUE, record TEXT);
CREATE TABLE tenants (name TEXT PRIMARY KEY);
CREATE TABLE glossaries (id TEXT PRIMARY KEY, record TEXT);

CREATE TABLE events (id TEXT PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE unreadable_events (payload TEXT, time REAL);
CREATE TABLE examples (
    id INTEGER PRIMARY KEY AUTOINCREMENT, system TEXT, domain TEXT, supplied_test INTEGER,
    key BLOB, context TEXT, region TEXT, dated REAL, revision INTEGER, time REAL, batch INTEGER,
    input TEXT, label TEXT);
CREATE INDEX examples_by_key ON examples (system, key);
CREATE INDEX examples_in_order ON examples (system, domain, id, time, batch, supplied_test);
CREATE INDEX examples_by_revision ON examples (system, revision);
CREATE TABLE claims (example INTEGER, batch INTEGER, dated REAL, stated REAL, PRIMARY KEY (example, batch))
    WITHOUT ROWID;
CREATE INDEX claims_by_import ON claims (batch);
CREATE TABLE imports (id INTEGER PRIMARY KEY AUTOINCREMENT, system TEXT, name TEXT, test INTEGER, time REAL);
CREATE TABLE tried (example INTEGER, base TEXT, decision INTEGER, harmful INTEGER, PRIMARY KEY (example, base));
-- Deleted examples that were tried: if they come back, they must still never be tests.
CREATE TABLE tried_inputs (system TEXT, key BLOB, base TEXT, PRIMARY KEY (system, key, base)) WITHOUT ROWID;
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

_CARDS = """
CREATE TABLE decks (system TEXT, id TEXT, own INTEGER, record TEXT, PRIMARY KEY (system, id));
CREATE TABLE passed_over (system TEXT, domain TEXT, new INTEGER, PRIMARY KEY (system, domain));
-- Gains count from the parent, not from the version that served, and quality features get their group's name.
UPDATE impacts SET record=json_set(record,
    '$.gains', json((SELECT json_group_object(key,
        value - coalesce(json_extract(record, '$.features."' || key || '.parent_lead"'), 0))
        FROM json_each(record, '$.gains'))),
    '$.features', json((SELECT json_group_object(
        iif(EXISTS (SELECT 1 FROM json_each(record, '$.gains') AS gain
            WHERE it.key IN (gain.key || '.test', gain.key || '.new')), 'quality.', '') || it.key, it.value)
        FROM json_each(record, '$.features') AS it WHERE it.key NOT LIKE '%.parent_lead')))
"""

_STREAMS = """
CREATE TABLE added_systems (name TEXT PRIMARY KEY, settings TEXT, removed INTEGER);
ALTER TABLE examples ADD COLUMN position REAL;
CREATE INDEX examples_by_position ON examples (system, coalesce(position, id));
CREATE TABLE halves (system TEXT, id TEXT, input TEXT, label TEXT, position REAL, time REAL, batch INTEGER,
    joined INTEGER, PRIMARY KEY (system, id));
CREATE INDEX halves_by_age ON halves (time);
CREATE INDEX halves_by_import ON halves (batch, time);
CREATE TABLE steps (system TEXT, base TEXT, number INTEGER, climate TEXT, PRIMARY KEY (system, base, number));
CREATE TABLE tracks (system TEXT, base TEXT, step INTEGER, version TEXT, stamp INTEGER, scores TEXT,
    PRIMARY KEY (system, base, step, version))
"""

_LINEAGE = """
-- What a version has seen without making it any less new, or is being made from.
CREATE TABLE shown (example INTEGER, base TEXT, decision INTEGER, PRIMARY KEY (example, base)) WITHOUT ROWID;
-- Deleted examples that the decisions from `first` to `last` may have had, by the hashes of their two sides.
CREATE TABLE ghosts (system TEXT, base TEXT, domain TEXT, first INTEGER, last INTEGER, key BLOB, batch INTEGER,
    giver TEXT, input BLOB, label BLOB);
INSERT INTO ghosts (system, base, first, last, key)
    SELECT system, base, 0, (SELECT max(id) FROM decisions), key FROM tried_inputs;
CREATE TABLE givers (example INTEGER, key TEXT, PRIMARY KEY (example, key)) WITHOUT ROWID;
INSERT INTO givers SELECT example, '' FROM claims WHERE NOT batch;
ALTER TABLE imports ADD COLUMN key TEXT;
ALTER TABLE traffic_counts ADD COLUMN routed INTEGER NOT NULL DEFAULT 0;
ALTER TABLE traffic_counts ADD COLUMN unknown INTEGER NOT NULL DEFAULT 0;
UPDATE versions SET record=json_set(record, '$.newest', (SELECT max(example) FROM tried
    WHERE tried.base=versions.base AND decision=json_extract(record, '$.decision')))
"""

MIGRATIONS = [_FIRST_TABLES, _CARDS, _STREAMS, _LINEAGE]
