package database

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"time"

	codes "modernc.org/sqlite/lib"
)

// An ordinary reader's SHARED lock makes a writer with no busy timeout fail, and
// its recovery of a crashed database both writes and locks. So a file is read in
// one of three ways, none of which a writer can notice:
//
//   - With frames in a WAL, as a reader that may not write the WAL's index.
//   - Otherwise with no lock, and again if the file changed meanwhile.
//   - From a private copy, if a journal must first be played back.
const (
	throughWAL  = "mode=ro&readonly_shm=1&_pragma=query_only(1)"
	withoutLock = "mode=ro&immutable=1&_pragma=query_only(1)"
	fromCopy    = "mode=rw&_pragma=query_only(1)"
)

// copyAfter is how long a commit is waited for, since a copy costs the file's size.
const copyAfter = 20 * time.Millisecond

var errUnsettled = errors.New("the file never held still for long enough to be read")

// handle is a database file that stays open.
type handle struct {
	file *os.File
	info fs.FileInfo
}

// stamp changes when a file does.
type stamp struct {
	size, modified int64
	// head holds a database's change counter, a journal's nonce or a WAL's salt.
	head [32]byte
}

// fileState is the stamps of a database and its journals. A missing one is zero.
type fileState struct{ database, journal, wal stamp }

// midCommit reports whether the database may hold half a transaction. SQLite
// writes the journal's first byte before it touches the database.
func (s fileState) midCommit() bool { return s.journal.head[0] != 0 }

func (f *sqliteFile) read(ctx context.Context, query boundStatement) (table, error) {
	for start := time.Now(); ; {
		path, info, err := f.locate()
		if err != nil {
			return table{}, err
		}
		file, err := f.keepOpen(path, info)
		if err != nil {
			return table{}, err
		}
		result, err := tryRead(ctx, file, path, query, time.Since(start) > copyAfter)
		if err == nil {
			return result, nil
		}
		if !errors.Is(err, errUnsettled) || !pause(ctx) {
			return table{}, fmt.Errorf("%s: %w", path, err)
		}
	}
}

func (f *sqliteFile) keepOpen(path string, info fs.FileInfo) (*os.File, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, open := range f.handles {
		if os.SameFile(open.info, info) {
			return open.file, nil
		}
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	if info, err = file.Stat(); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	f.handles = append(f.handles, handle{file, info})
	return file, nil
}

// tryRead gives errUnsettled if another attempt may do better.
func tryRead(ctx context.Context, file *os.File, path string, query boundStatement, mayCopy bool) (table, error) {
	before := stateOf(file, path)
	switch {
	case before.wal.size > 0:
		walIndex.RLock()
		result, err := queryFile(ctx, path, throughWAL, query)
		walIndex.RUnlock()
		switch resultCode(err) {
		case codes.SQLITE_BUSY, codes.SQLITE_CANTOPEN, codes.SQLITE_READONLY, codes.SQLITE_PROTOCOL, codes.SQLITE_IOERR:
			// The index is missing, stale or locked. If the query is at fault, the copy says so too.
		default:
			return result, err
		}
	case !before.midCommit():
		result, err := queryFile(ctx, path, withoutLock, query)
		if after := stateOf(file, path); after.midCommit() || after.database != before.database || after.wal != before.wal {
			return table{}, errUnsettled
		}
		return result, err
	}
	if !mayCopy {
		return table{}, errUnsettled
	}
	return readCopy(ctx, file, path, before, query)
}

func readCopy(ctx context.Context, file *os.File, path string, before fileState, query boundStatement) (table, error) {
	dir, err := os.MkdirTemp("", "hookassay-sqlite-")
	if err != nil {
		return table{}, err
	}
	defer os.RemoveAll(dir)
	private := filepath.Join(dir, "copy.db")
	if err := copyFile(private, file); err != nil {
		return table{}, err
	}
	for _, suffix := range []string{"-journal", "-wal"} {
		journal, err := os.Open(path + suffix)
		if err == nil {
			err = errors.Join(copyFile(private+suffix, journal), journal.Close())
		}
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return table{}, err
		}
	}
	if stateOf(file, path) != before {
		return table{}, errUnsettled
	}
	return queryFile(ctx, private, fromCopy, query)
}

func copyFile(to string, from io.ReaderAt) error {
	file, err := os.Create(to)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, io.NewSectionReader(from, 0, math.MaxInt64))
	return errors.Join(err, file.Close())
}

// queryFile connects afresh, so that nothing is cached and no lock is held between readings.
func queryFile(ctx context.Context, path, parameters string, query boundStatement) (table, error) {
	pool, err := openSQLite(path, parameters)
	if err != nil {
		return table{}, err
	}
	defer pool.Close()
	return collect(pool.QueryContext(ctx, query.text, query.arguments...))
}

// stateOf looks at the database on both sides of its journals. A commit that
// ends between the looks then shows as a change, whichever side the query is on.
func stateOf(file *os.File, path string) fileState {
	for {
		state := fileState{stampOf(file), stampAt(path + "-journal"), stampAt(path + "-wal")}
		if stampOf(file) == state.database {
			return state
		}
	}
}

func stampAt(path string) stamp {
	file, err := os.Open(path)
	if err != nil {
		return stamp{}
	}
	defer file.Close()
	return stampOf(file)
}

func stampOf(file *os.File) stamp {
	info, err := file.Stat()
	if err != nil {
		return stamp{}
	}
	s := stamp{size: info.Size(), modified: info.ModTime().UnixNano()}
	// A short file leaves zeros.
	_, _ = file.ReadAt(s.head[:], 0)
	return s
}
