package store

import "fmt"

// formats returns the scripts that lead from each format version to the next; the first makes format 1 from nothing.
// A released script never changes: add one, and a fixture for it under testdata.
//
// Times are nanoseconds since 1970. Long values come last in a row, so that a query which leaves them out never reads
// them. Every connection parses these statements when it opens, so they hold no comments.
func formats() []string {
	return []string{`
CREATE TABLE runs (id TEXT NOT NULL PRIMARY KEY, status TEXT, ended BIGINT, holder TEXT, lease BIGINT, posted BIGINT,
 started BIGINT, served BOOLEAN, caller TEXT, end_user TEXT, session TEXT, trace_id TEXT, sources BLOB,
 idempotency_key BLOB, key_digest BLOB, title_hash BIGINT, title TEXT, header BLOB, records BLOB);
CREATE INDEX runs_caller ON runs (caller, id);
CREATE INDEX runs_title ON runs (title_hash, id);
CREATE INDEX runs_status ON runs (status, id) WHERE status <> 'succeeded';
CREATE INDEX runs_user ON runs (end_user, id) WHERE end_user <> '';
CREATE INDEX runs_session ON runs (session, id) WHERE session <> '';
CREATE UNIQUE INDEX runs_key ON runs (idempotency_key) WHERE idempotency_key IS NOT NULL;
CREATE TABLE chunks (run TEXT, upto BIGINT, records BLOB, PRIMARY KEY (run, upto));
CREATE TABLE mail (run TEXT, n BIGINT, message BLOB, PRIMARY KEY (run, n));
CREATE TABLE orders (id TEXT PRIMARY KEY, run TEXT, once BOOLEAN, begun BOOLEAN, receipt BLOB, content BLOB);
CREATE INDEX orders_run ON orders (run);
CREATE TABLE holders (id TEXT PRIMARY KEY, beat BIGINT) WITHOUT ROWID;
CREATE TABLE sources (id BLOB PRIMARY KEY, runs BIGINT) WITHOUT ROWID;
CREATE TABLE source_paths (sources BLOB, path TEXT, file BLOB, PRIMARY KEY (sources, path)) WITHOUT ROWID;
CREATE TABLE files (id BLOB PRIMARY KEY, paths BIGINT, content BLOB);
CREATE TABLE claims (id BLOB PRIMARY KEY, owner TEXT, expires BIGINT) WITHOUT ROWID;
CREATE INDEX claims_expiry ON claims (expires);
CREATE TABLE cache (id BLOB PRIMARY KEY, stored BIGINT, expires BIGINT, value BLOB);
CREATE INDEX cache_expiry ON cache (expires);
CREATE TABLE sessions (caller TEXT, end_user TEXT, session TEXT, name TEXT, changed BIGINT, value BLOB,
 PRIMARY KEY (caller, end_user, session, name));
CREATE INDEX sessions_changed ON sessions (changed);
CREATE TABLE switches (name TEXT PRIMARY KEY, state TEXT) WITHOUT ROWID;
CREATE TABLE canaries (version TEXT PRIMARY KEY, outcomes TEXT);
CREATE TABLE tallies (span BIGINT, start BIGINT, skill TEXT, version TEXT, tally BLOB,
 PRIMARY KEY (span, start, skill, version)) WITHOUT ROWID;
CREATE TABLE upkeep (pruned BIGINT, syncs BIGINT);
INSERT INTO upkeep VALUES (0, 0);
`, `
CREATE TABLE events (id TEXT PRIMARY KEY, environment TEXT, name TEXT, topic BLOB, received BIGINT, expires BIGINT,
 claimed BIGINT, start_due BIGINT, content BLOB);
CREATE INDEX events_topic ON events (topic, received);
CREATE INDEX events_expiry ON events (expires);
CREATE INDEX events_unclaimed ON events (environment, name, expires) WHERE claimed = 0;
CREATE INDEX events_start ON events (environment, start_due) WHERE start_due > 0;
CREATE TABLE quotas (id BLOB PRIMARY KEY, expires BIGINT, used TEXT) WITHOUT ROWID;
CREATE INDEX quotas_expiry ON quotas (expires);
CREATE TABLE quota_uses (quota BLOB, owner TEXT, expires BIGINT, amount TEXT, PRIMARY KEY (quota, owner)) WITHOUT ROWID;
CREATE INDEX quota_uses_expiry ON quota_uses (quota, expires);
CREATE TABLE waits (run TEXT, name TEXT, environment TEXT, topic BLOB, due BIGINT, PRIMARY KEY (run, name)) WITHOUT ROWID;
CREATE INDEX waits_topic ON waits (topic) WHERE topic IS NOT NULL;
CREATE INDEX waits_due ON waits (environment, due);
ALTER TABLE runs ADD COLUMN asks_nobody BOOLEAN;
CREATE INDEX runs_asking ON runs (id) WHERE status = 'waiting' AND asks_nobody IS NOT TRUE;
CREATE TABLE conversations (caller TEXT, end_user TEXT, session TEXT, id TEXT, listed BOOLEAN, started BIGINT, changed BIGINT,
 records BIGINT, lease BIGINT, holder TEXT, agent TEXT, title TEXT, PRIMARY KEY (caller, end_user, session));
CREATE UNIQUE INDEX conversations_id ON conversations (id);
CREATE INDEX conversations_changed ON conversations (changed);
CREATE INDEX conversations_user ON conversations (caller, end_user, changed);
CREATE TABLE conversation_records (conversation TEXT, n BIGINT, record BLOB, PRIMARY KEY (conversation, n));
CREATE TABLE token_sums (kind TEXT, span BIGINT, start BIGINT, caller TEXT, name TEXT, model TEXT, requests BIGINT, input BIGINT,
 cached BIGINT, cache_write BIGINT, output BIGINT, PRIMARY KEY (kind, span, start, caller, name, model)) WITHOUT ROWID;
CREATE TABLE token_reservations (id TEXT PRIMARY KEY, caller TEXT, end_user TEXT, tokens BIGINT, expires BIGINT) WITHOUT ROWID;
CREATE TABLE run_skills (run TEXT, skill TEXT, is_outer BOOLEAN, PRIMARY KEY (run, skill)) WITHOUT ROWID;
INSERT INTO run_skills SELECT id, '*', FALSE FROM runs;
CREATE INDEX run_skills_skill ON run_skills (skill, run);
CREATE TABLE recent_counts (counts BLOB);
CREATE TABLE check_locks (id BLOB PRIMARY KEY, run TEXT, lease BIGINT, yielder TEXT, changed BIGINT) WITHOUT ROWID;
`, `
CREATE TABLE run_inputs (run TEXT PRIMARY KEY, words TEXT) WITHOUT ROWID;
`}
}

// checkFormat refuses a format that this program does not know.
func checkFormat(format, known int, path string) error {
	if format < 0 {
		return errMalformed
	}
	if format > known {
		return &Error{Kind: errNewer, Path: path, Cause: fmt.Errorf("its format is %d, and this one reads up to %d", format, known)}
	}
	return nil
}
