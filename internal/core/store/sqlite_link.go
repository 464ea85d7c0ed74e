package store

import (
	"cmp"
	"context"
	"database/sql"
	"strings"
	"time"
)

// sqliteLink is a connection to SQLite and its prepared statements.
type sqliteLink struct {
	conn     *sql.Conn
	prepared map[string]*sql.Stmt
}

func connectSQLite(db *sql.DB) (*conn, error) {
	c, err := db.Conn(context.Background())
	if err != nil {
		return nil, err
	}
	return &conn{link: &sqliteLink{conn: c, prepared: map[string]*sql.Stmt{}}, clock: time.Now}, nil
}

func (l *sqliteLink) run(statements []statement) (wrote bool, err error) {
	for i := range statements {
		changed, err := l.runOne(&statements[i])
		if err != nil {
			return false, err
		}
		wrote = wrote || changed > 0
	}
	return wrote, nil
}

func (l *sqliteLink) runOne(s *statement) (changed int64, err error) {
	prepared, err := l.prepare(s.query)
	if err != nil {
		return 0, err
	}
	if s.more != nil {
		rows, err := prepared.Query(s.args...)
		if err != nil {
			return 0, err
		}
		defer rows.Close()
		return 0, cmp.Or(s.scan(rows), rows.Close(), rows.Err())
	}
	result, err := prepared.Exec(s.args...)
	if err != nil || !changesRows(s.query) {
		return 0, err
	}
	changed, err = result.RowsAffected()
	if s.changed != nil {
		*s.changed = int(changed)
	}
	return changed, err
}

// changesRows is false for a statement such as BEGIN, after which SQLite still reports the count of an earlier one.
func changesRows(query string) bool {
	verb, _, _ := strings.Cut(query, " ")
	return verb == "INSERT" || verb == "UPDATE" || verb == "DELETE"
}

func (l *sqliteLink) prepare(query string) (*sql.Stmt, error) {
	if prepared, ok := l.prepared[query]; ok {
		return prepared, nil
	}
	prepared, err := l.conn.PrepareContext(context.Background(), query)
	if err == nil {
		l.prepared[query] = prepared
	}
	return prepared, err
}

func (l *sqliteLink) runScript(text string) error {
	_, err := l.conn.ExecContext(context.Background(), text)
	return err
}

func (l *sqliteLink) close() {
	for _, prepared := range l.prepared {
		_ = prepared.Close()
	}
	_ = l.conn.Close()
}
