// Package database runs a user's SQL on the receiver's PostgreSQL, MySQL or
// SQLite database, with placeholders bound as parameters.
package database

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strings"

	"github.com/hookassay/hookassay/sim/guard"
	"github.com/hookassay/hookassay/suites/internal/placeholder"
)

// Values fill a statement's placeholders.
type Values = placeholder.Values

// Dialect is a kind of database.
type Dialect string

// The dialects. MariaDB speaks MySQL.
const (
	Postgres Dialect = "PostgreSQL"
	MySQL    Dialect = "MySQL"
	SQLite   Dialect = "SQLite"
)

var schemes = map[string]Dialect{
	"postgres": Postgres, "postgresql": Postgres, "mysql": MySQL, "mariadb": MySQL, "sqlite": SQLite, "sqlite3": SQLite,
}

// maxRows bounds the memory that a query without a WHERE can take.
const maxRows = 100_000

// table is a query's result.
type table struct {
	columns []string
	rows    [][]sql.NullString
}

// engine is what differs between a server and a file.
type engine interface {
	// read runs a query so that it cannot write.
	read(ctx context.Context, query boundStatement) (table, error)
	// connect opens a session that may write.
	connect(ctx context.Context) (*sql.Conn, error)
	// alive reports whether a session still reaches the database.
	alive(ctx context.Context, session *sql.Conn) bool
	write(ctx context.Context, session *sql.Conn, statement boundStatement) error
	close() error
}

// DB is a database that is connected to on first use. It is safe for concurrent use.
type DB struct {
	dialect   Dialect
	engine    engine
	readOnly  bool
	passwords []string
	// turn is held by whoever uses session.
	turn    chan struct{}
	session *sql.Conn
}

// IsSpec reports whether a spec names a database.
func IsSpec(spec string) bool {
	_, _, known := splitSpec(spec)
	return known
}

func splitSpec(spec string) (dialect Dialect, rest string, known bool) {
	scheme, rest, found := strings.Cut(strings.TrimSpace(spec), ":")
	dialect, known = schemes[strings.ToLower(scheme)]
	return dialect, rest, known && found
}

// Open checks a spec. It does not connect, as the application may not have started yet.
func Open(spec string, addresses *guard.Guard, readOnly bool) (*DB, error) {
	dialect, rest, known := splitSpec(spec)
	if !known {
		return nil, errors.New("a database is written postgres://…, mysql://… or sqlite:FILE")
	}
	d := &DB{dialect: dialect, readOnly: readOnly, passwords: Passwords(spec), turn: make(chan struct{}, 1)}
	var err error
	if dialect == SQLite {
		d.engine, err = newSQLiteFile(rest)
	} else {
		d.engine, err = newServer(dialect, rest, addresses)
	}
	if err != nil {
		return nil, d.explain(err)
	}
	return d, nil
}

// Dialect says which kind of database this is.
func (d *DB) Dialect() Dialect { return d.dialect }

// Inspect checks SQL without running it. It counts the statements, and reports
// whether any of them binds {resource}.
func (d *DB) Inspect(script string) (statements int, usesResource bool, err error) {
	bound, err := bind(d.dialect, script, Values{})
	for _, statement := range bound {
		usesResource = usesResource || statement.usesResource
	}
	return len(bound), usesResource, err
}

// Query runs one statement, which cannot write, and returns its result as text.
func (d *DB) Query(ctx context.Context, statement string, v Values) (columns []string, rows [][]sql.NullString, err error) {
	bound, err := bind(d.dialect, statement, v)
	if err != nil {
		return nil, nil, err
	}
	if len(bound) != 1 {
		return nil, nil, fmt.Errorf("a query is one statement, and this has %d", len(bound))
	}
	result, err := d.engine.read(ctx, bound[0])
	return result.columns, result.rows, d.explain(err)
}

// Exec runs statements in order. All calls take turns on one session, so a later
// call can end a transaction that an earlier one began. A failure ends the
// session, and with it any transaction or lock.
func (d *DB) Exec(ctx context.Context, script string, v Values) error {
	if d.readOnly {
		return errors.New("the database was opened for reading only")
	}
	bound, err := bind(d.dialect, script, v)
	if err != nil {
		return err
	}
	select {
	case d.turn <- struct{}{}:
		defer func() { <-d.turn }()
	case <-ctx.Done():
		return d.explain(fmt.Errorf("an earlier statement is still running: %w", ctx.Err()))
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	if d.session == nil || !d.engine.alive(ctx, d.session) {
		d.endSession()
		if d.session, err = d.engine.connect(ctx); err != nil {
			return d.explain(err)
		}
	}
	for _, statement := range bound {
		if err := d.engine.write(ctx, d.session, statement); err != nil {
			d.endSession()
			return d.explain(err)
		}
	}
	return nil
}

func (d *DB) endSession() {
	if d.session != nil {
		_ = d.session.Close()
		d.session = nil
	}
}

// Close ends every connection, which rolls back an open transaction.
func (d *DB) Close() error {
	d.turn <- struct{}{}
	defer func() { <-d.turn }()
	d.endSession()
	return d.engine.close()
}

// failure is a driver's error, on one line and without passwords.
type failure struct {
	text  string
	cause error
}

func (f *failure) Error() string { return f.text }
func (f *failure) Unwrap() error { return f.cause }

func (d *DB) explain(err error) error {
	if err == nil {
		return nil
	}
	text := err.Error()
	for _, password := range d.passwords {
		text = strings.ReplaceAll(text, password, "***")
	}
	return &failure{string(d.dialect) + ": " + strings.Join(strings.Fields(text), " "), err}
}

// collect reads and closes the result of a QueryContext.
func collect(rows *sql.Rows, err error) (table, error) {
	if err != nil {
		return table{}, err
	}
	defer rows.Close()
	var result table
	if result.columns, err = rows.Columns(); err != nil {
		return table{}, err
	}
	for rows.Next() {
		if len(result.rows) == maxRows {
			return table{}, fmt.Errorf("the query gave over %d rows, so narrow or aggregate it", maxRows)
		}
		row := make([]sql.NullString, len(result.columns))
		cells := make([]any, len(row))
		for i := range row {
			cells[i] = &row[i]
		}
		if err := rows.Scan(cells...); err != nil {
			return table{}, err
		}
		result.rows = append(result.rows, row)
	}
	return result, rows.Err()
}
