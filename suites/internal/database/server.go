package database

import (
	"cmp"
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"net"
	"net/url"
	"regexp"
	"strings"
	"time"

	"github.com/go-sql-driver/mysql"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"

	"github.com/hookassay/hookassay/sim/guard"
)

const (
	poolSize       = 4
	connectTimeout = 5 * time.Second
)

// errBadURL quotes nothing, since a parser's complaint may hold part of the password.
var errBadURL = errors.New("the URL is not of the form scheme://user:password@host:port/database, with any @ / ? # % or space in the password percent-encoded")

// server is a PostgreSQL or MySQL database.
type server struct {
	readers, writers *sql.DB
}

type dialFunc = func(ctx context.Context, network, address string) (net.Conn, error)

// strayAt finds an @ beyond the host and outside a parameter's value, where
// an unencoded password would be taken for a host and a database.
var strayAt = regexp.MustCompile(`^//[^/?#]*(?:[/#][^?]*@|(?:/[^?]*)?\?[^=]*@)`)

func newServer(dialect Dialect, rest string, addresses *guard.Guard) (*server, error) {
	if !strings.HasPrefix(rest, "//") || strayAt.MatchString(rest) {
		return nil, errBadURL
	}
	dial := func(ctx context.Context, network, address string) (net.Conn, error) {
		if network == "unix" {
			return new(net.Dialer).DialContext(ctx, network, address)
		}
		return addresses.DialContext(ctx, network, address)
	}
	newConnector, readOnly := postgresConnector, ""
	if dialect == MySQL {
		// DDL commits a read-only transaction and then runs, unless the session forbids it.
		newConnector, readOnly = mysqlConnector, "SET SESSION TRANSACTION READ ONLY"
	}
	connector, err := newConnector(rest, dial)
	if err != nil {
		return nil, err
	}
	s := &server{sql.OpenDB(boundedConnector{connector, readOnly}), sql.OpenDB(boundedConnector{connector, ""})}
	s.readers.SetMaxOpenConns(poolSize)
	s.readers.SetMaxIdleConns(poolSize)
	s.writers.SetMaxIdleConns(0)
	return s, nil
}

func postgresConnector(rest string, dial dialFunc) (driver.Connector, error) {
	config, err := pgx.ParseConfig("postgres:" + rest)
	if err != nil {
		if _, malformed := url.Parse("postgres:" + rest); malformed != nil || errors.Unwrap(err) == nil {
			return nil, errBadURL
		}
		return nil, errors.Unwrap(err)
	}
	config.DialFunc = dial
	// The guard resolves names itself, so that it dials what it checked.
	config.LookupFunc = func(_ context.Context, host string) ([]string, error) { return []string{host}, nil }
	// No statement is kept prepared, since the application may migrate when it restarts.
	config.DefaultQueryExecMode = pgx.QueryExecModeExec
	// Prisma's URLs name the schema so.
	if schema, given := config.RuntimeParams["schema"]; given {
		config.RuntimeParams["search_path"] = pgx.Identifier{schema}.Sanitize()
		delete(config.RuntimeParams, "schema")
	}
	return stdlib.GetConnector(*config), nil
}

// mysqlTLS gives the driver's word for each client's TLS mode.
var mysqlTLS = map[string]string{
	"disable": "false", "disabled": "false", "prefer": "preferred", "preferred": "preferred",
	"require": "skip-verify", "required": "skip-verify",
	"verify-ca": "true", "verify_ca": "true", "verify-full": "true", "verify_identity": "true",
}

// goAddress is how Go programs write a MySQL host.
var goAddress = regexp.MustCompile(`@tcp\(([^()]*)\)/`)

func mysqlConnector(rest string, dial dialFunc) (driver.Connector, error) {
	parsed, err := url.Parse("mysql:" + goAddress.ReplaceAllString(rest, "@$1/"))
	if err != nil {
		return nil, errBadURL
	}
	parameters := parsed.Query()
	take := func(name string) string {
		defer parameters.Del(name)
		return parameters.Get(name)
	}
	if mode := cmp.Or(take("sslmode"), take("ssl-mode"), take("ssl_mode"), take("sslMode")); mode != "" {
		parameters.Set("tls", cmp.Or(mysqlTLS[strings.ToLower(mode)], mode))
	}
	parameters.Set("tls", cmp.Or(parameters.Get("tls"), "preferred"))
	password, _ := parsed.User.Password()
	user, password := cmp.Or(take("user"), parsed.User.Username()), cmp.Or(take("password"), password)
	address := "tcp(" + net.JoinHostPort(cmp.Or(parsed.Hostname(), "localhost"), cmp.Or(parsed.Port(), "3306")) + ")"
	if socket := cmp.Or(take("socket"), take("unix_socket")); socket != "" {
		address = "unix(" + socket + ")"
	}
	config, err := mysql.ParseDSN("@" + address + "/?" + strings.ReplaceAll(parameters.Encode(), "%2C", ","))
	if err != nil {
		return nil, err
	}
	config.User, config.Passwd, config.DBName = user, password, strings.TrimPrefix(parsed.Path, "/")
	config.DialFunc, config.Logger = dial, &mysql.NopLogger{}
	config.InterpolateParams, config.MultiStatements = false, false
	return mysql.NewConnector(config)
}

// boundedConnector gives up on a silent server, and runs a first statement if there is one.
type boundedConnector struct {
	driver.Connector
	first string
}

func (c boundedConnector) Connect(ctx context.Context) (driver.Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	conn, err := c.Connector.Connect(ctx)
	if errors.Is(err, context.DeadlineExceeded) {
		return nil, fmt.Errorf("the server did not accept a connection in time: %w", err)
	}
	if err != nil || c.first == "" {
		return conn, err
	}
	if _, err := conn.(driver.ExecerContext).ExecContext(ctx, c.first, nil); err != nil {
		return nil, errors.Join(err, conn.Close())
	}
	return conn, nil
}

func (s *server) read(ctx context.Context, query boundStatement) (table, error) {
	// Every idle connection may have been dropped, and each failure discards one.
	for attempt := 0; ; attempt++ {
		conn, err := s.readers.Conn(ctx)
		if err != nil {
			return table{}, err
		}
		result, err := readOnlyQuery(ctx, conn, query)
		dropped := err != nil && ctx.Err() == nil && !s.alive(ctx, conn)
		_ = conn.Close()
		if !dropped || attempt == poolSize {
			return result, err
		}
	}
}

func readOnlyQuery(ctx context.Context, conn *sql.Conn, query boundStatement) (table, error) {
	transaction, err := conn.BeginTx(ctx, &sql.TxOptions{ReadOnly: true})
	if err != nil {
		return table{}, err
	}
	defer func() { _ = transaction.Rollback() }()
	return collect(transaction.QueryContext(ctx, query.text, query.arguments...))
}

func (s *server) connect(ctx context.Context) (*sql.Conn, error) { return s.writers.Conn(ctx) }

func (*server) alive(ctx context.Context, session *sql.Conn) bool {
	return session.PingContext(ctx) == nil
}

func (*server) write(ctx context.Context, session *sql.Conn, statement boundStatement) error {
	_, err := session.ExecContext(ctx, statement.text, statement.arguments...)
	return err
}

func (s *server) close() error { return errors.Join(s.readers.Close(), s.writers.Close()) }
