package database

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"modernc.org/sqlite"
	codes "modernc.org/sqlite/lib"
)

const retryPause = time.Millisecond

// walIndex keeps a writer from connecting during a read. One process maps a
// file's WAL index once, and a writer would inherit a reader's read-only map.
var walIndex sync.RWMutex

// sqliteFile is an SQLite database, which may be missing or replaced at any time.
type sqliteFile struct {
	// paths are the readings of the spec, of which the first that exists is meant.
	paths   []string
	writers *sql.DB
	// written is the file that the session has open.
	written fs.FileInfo

	mu sync.Mutex
	// handles stay open, since closing any descriptor of a file drops every
	// POSIX lock that this process holds on it, such as a hook's.
	handles []handle
}

func newSQLiteFile(rest string) (*sqliteFile, error) {
	written := strings.TrimPrefix(rest, "//")
	// As a URL, the path is percent-encoded and may have parameters, which are the application's.
	bare, _, _ := strings.Cut(written, "?")
	if bare == "" || strings.HasSuffix(bare, ":memory:") {
		return nil, errors.New("sqlite: needs the path of the application's file, as in sqlite:app.db")
	}
	readings := []string{written, bare}
	if decoded, err := url.PathUnescape(bare); err == nil {
		readings = append(readings, decoded)
	}
	f := &sqliteFile{}
	for _, reading := range readings {
		if filepath.VolumeName(strings.TrimPrefix(reading, "/")) != "" {
			reading = strings.TrimPrefix(reading, "/")
		}
		path, err := filepath.Abs(reading)
		if err != nil {
			return nil, err
		}
		f.paths = append(f.paths, path)
	}
	f.paths = slices.Compact(f.paths)
	return f, nil
}

// locate follows links, as SQLite keeps its journals beside the real file.
func (f *sqliteFile) locate() (string, fs.FileInfo, error) {
	for _, path := range f.paths {
		path, err := filepath.EvalSymlinks(path)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err != nil {
			return "", nil, err
		}
		info, err := os.Stat(path)
		if err == nil && !info.Mode().IsRegular() {
			err = fmt.Errorf("%s is not a file", path)
		}
		return path, info, err
	}
	return "", nil, fmt.Errorf("%s: %w", f.paths[0], fs.ErrNotExist)
}

// openSQLite returns a pool that keeps no idle connection.
func openSQLite(path, parameters string) (*sql.DB, error) {
	uri := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"), RawQuery: parameters}
	pool, err := sql.Open("sqlite", uri.String())
	if err == nil {
		pool.SetMaxIdleConns(0)
	}
	return pool, err
}

func (f *sqliteFile) connect(ctx context.Context) (session *sql.Conn, err error) {
	path, info, err := f.locate()
	if err != nil {
		return nil, err
	}
	if f.writers != nil {
		_ = f.writers.Close()
	}
	f.written = info
	if f.writers, err = openSQLite(path, "mode=rw&_pragma=busy_timeout(100)&_pragma=synchronous(normal)"); err != nil {
		return nil, err
	}
	err = whileBusy(ctx, func() (err error) {
		walIndex.Lock()
		defer walIndex.Unlock()
		if session, err = f.writers.Conn(ctx); err != nil {
			return err
		}
		// The first read maps the WAL index.
		if _, err = session.ExecContext(ctx, "PRAGMA schema_version"); err != nil {
			_ = session.Close()
		}
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return session, nil
}

func (f *sqliteFile) alive(context.Context, *sql.Conn) bool {
	_, info, err := f.locate()
	return err == nil && os.SameFile(info, f.written)
}

func (*sqliteFile) write(ctx context.Context, session *sql.Conn, statement boundStatement) error {
	switch strings.ToUpper(statement.text) {
	case "BEGIN", "BEGIN TRANSACTION":
		// A transaction that reads first cannot wait for another writer.
		statement.text = "BEGIN IMMEDIATE"
	case "ROLLBACK":
		// As on the servers, it is no error if there is nothing to roll back.
		_, _ = session.ExecContext(ctx, "BEGIN")
	}
	return whileBusy(ctx, func() error {
		_, err := session.ExecContext(ctx, statement.text, statement.arguments...)
		return err
	})
}

// whileBusy repeats a step while another connection has the file locked.
func whileBusy(ctx context.Context, step func() error) error {
	err := step()
	for resultCode(err) == codes.SQLITE_BUSY && pause(ctx) {
		busy := err
		if err = step(); err != nil && ctx.Err() != nil {
			return busy
		}
	}
	return err
}

// resultCode is SQLite's primary code for an error, or 0.
func resultCode(err error) int {
	if failed, ok := errors.AsType[*sqlite.Error](err); ok {
		return failed.Code() & 0xff
	}
	return 0
}

// pause waits before another attempt, and reports whether one is still wanted.
func pause(ctx context.Context) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(retryPause):
		return true
	}
}

func (f *sqliteFile) close() error {
	var err error
	if f.writers != nil {
		err = f.writers.Close()
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, open := range f.handles {
		err = errors.Join(err, open.file.Close())
	}
	f.handles = nil
	return err
}
