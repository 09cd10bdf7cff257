package database

import (
	"bufio"
	"context"
	"database/sql"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"golang.org/x/sync/errgroup"

	"github.com/hookassay/hookassay/sim/guard"
)

const (
	applicationVariable = "HOOKTEST_SQLITE_APPLICATION"
	// thenReconnect makes the application connect anew for each line, as many do for each request.
	thenReconnect = "-- then reconnect"
)

// TestMain doubles as an application with no busy timeout, since locks and
// crashes are matters between processes. It runs each line of its input.
func TestMain(m *testing.M) {
	path := os.Getenv(applicationVariable)
	if path == "" {
		os.Exit(m.Run())
	}
	pool, _ := sql.Open("sqlite", path)
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		_, err := pool.Exec(lines.Text())
		if strings.HasSuffix(lines.Text(), thenReconnect) {
			pool.SetMaxIdleConns(0)
		}
		fmt.Println(err)
	}
}

type application struct {
	process *exec.Cmd
	in      io.Writer
	out     *bufio.Reader
}

func (a *application) run(statement string) error {
	fmt.Fprintln(a.in, statement)
	if answer, _ := a.out.ReadString('\n'); answer != "<nil>\n" {
		return fmt.Errorf("the application failed: %q", answer)
	}
	return nil
}

func (a *application) kill() {
	_ = a.process.Process.Kill()
	_ = a.process.Wait()
}

func startApplication(t *testing.T, path, mode string) *application {
	a := &application{process: exec.Command(os.Args[0])}
	a.process.Env = append(os.Environ(), applicationVariable+"="+path)
	a.in, _ = a.process.StdinPipe()
	out, _ := a.process.StdoutPipe()
	a.out = bufio.NewReader(out)
	g := NewWithT(t)
	g.Expect(a.process.Start()).To(Succeed())
	t.Cleanup(a.kill)
	g.Expect(a.run("PRAGMA synchronous=off; PRAGMA journal_mode=" + mode +
		"; CREATE TABLE IF NOT EXISTS a (id); CREATE TABLE IF NOT EXISTS b (id)")).To(Succeed())
	return a
}

func newFile(t *testing.T, mode string) (string, *application) {
	path := filepath.Join(t.TempDir(), "app.db")
	return path, startApplication(t, path, mode)
}

func open(t *testing.T, spec string, readOnly bool) *DB {
	db, err := Open(spec, &guard.Guard{}, readOnly)
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	t.Cleanup(func() { _ = db.Close() })
	return db
}

// cell is the first value that a query gives.
func cell(db *DB, query, resource string) (string, error) {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	_, rows, err := db.Query(ctx, query, Values{Resource: resource, Seconds: 60})
	if len(rows) == 0 {
		return "", err
	}
	return rows[0][0].String, err
}

const countA = "SELECT count(*) FROM a"

func inEachJournalMode(t *testing.T, test func(t *testing.T, g Gomega, path string, app *application, db *DB)) {
	for _, mode := range []string{"delete", "truncate", "persist", "wal"} {
		t.Run(mode, func(t *testing.T) {
			path, app := newFile(t, mode)
			test(t, NewWithT(t), path, app, open(t, "sqlite:"+path, true))
		})
	}
}

func TestReadersNeitherBlockAWriterNorSeeHalfATransaction(t *testing.T) {
	inEachJournalMode(t, func(t *testing.T, g Gomega, _ string, app *application, db *DB) {
		writing, done := context.WithCancel(t.Context())
		var readers errgroup.Group
		for range 3 {
			readers.Go(func() error {
				for writing.Err() == nil {
					if gap, err := cell(db, "SELECT ("+countA+") - (SELECT count(*) FROM b)", ""); gap != "0" {
						return fmt.Errorf("the tables differ by %q: %w", gap, err)
					}
				}
				return nil
			})
		}
		defer done()
		for i := range 100 {
			if i == 50 {
				g.Expect(app.run("SELECT 1 " + thenReconnect)).To(Succeed())
			}
			g.Expect(app.run("PRAGMA synchronous=off; BEGIN; INSERT INTO a VALUES (zeroblob(900)); INSERT INTO b VALUES (1); COMMIT")).To(Succeed())
			g.Expect(cell(db, countA, "")).To(Equal(strconv.Itoa(i + 1)))
		}
		done()
		g.Expect(readers.Wait()).To(Succeed())
	})
}

func TestAKilledApplicationsFileIsReadAndLeftAsItWas(t *testing.T) {
	inEachJournalMode(t, func(_ *testing.T, g Gomega, path string, app *application, db *DB) {
		g.Expect(app.run("INSERT INTO a VALUES (1)")).To(Succeed())
		// The small cache spills the open transaction into the file.
		g.Expect(app.run("PRAGMA cache_size=1; BEGIN; WITH n(i) AS (SELECT 1 UNION ALL SELECT i+1 FROM n LIMIT 200) " +
			"INSERT INTO a SELECT zeroblob(3000) FROM n; INSERT INTO b SELECT * FROM a")).To(Succeed())
		g.Expect(cell(db, countA, "")).To(Equal("1"))
		app.kill()
		before := filesBeside(path)
		g.Expect(cell(db, countA, "")).To(Equal("1"))
		g.Expect(filesBeside(path) == before).To(BeTrue(), "the files are unchanged")
		_ = os.Remove(path + "-shm")
		g.Expect(cell(db, countA, "")).To(Equal("1"))
	})
}

func filesBeside(path string) string {
	var all strings.Builder
	names, _ := filepath.Glob(filepath.Join(filepath.Dir(path), "*"))
	for _, name := range names {
		content, _ := os.ReadFile(name)
		all.WriteString(name + string(content))
	}
	return all.String()
}

func TestQueriesCannotWrite(t *testing.T) {
	inEachJournalMode(t, func(t *testing.T, g Gomega, path string, _ *application, db *DB) {
		before := filesBeside(path)
		for _, query := range []string{
			"INSERT INTO a VALUES (1) RETURNING id", "UPDATE a SET id = 2", "DROP TABLE a", "SELECT 1; DELETE FROM a", "VACUUM INTO {resource}",
		} {
			g.Expect(cell(db, query, filepath.Join(t.TempDir(), "out.db"))).Error().To(HaveOccurred(), query)
		}
		g.Expect(db.Exec(t.Context(), "DROP TABLE a", Values{})).NotTo(Succeed())
		g.Expect(filesBeside(path) == before).To(BeTrue(), "the files are unchanged")
	})
}

func TestAFileMayAppearLateAndBeReplaced(t *testing.T) {
	g := NewWithT(t)
	path := filepath.Join(t.TempDir(), "app.db")
	reader, writer := open(t, "sqlite:"+path, true), open(t, "sqlite:"+path, false)
	g.Expect(cell(reader, countA, "")).Error().To(MatchError(ContainSubstring(path)))
	g.Expect(writer.Exec(t.Context(), "SELECT 1", Values{})).To(MatchError(ContainSubstring(path)))
	g.Expect(path).NotTo(BeAnExistingFile())
	for range 2 {
		startApplication(t, path, "delete").kill()
		g.Expect(writer.Exec(t.Context(), "INSERT INTO a VALUES (1)", Values{})).To(Succeed())
		g.Expect(cell(reader, countA, "")).To(Equal("1"))
		g.Expect(os.Remove(path)).To(Succeed())
	}
}

func TestPathsAsPeopleWriteThem(t *testing.T) {
	g := NewWithT(t)
	path, app := newFile(t, "delete")
	app.kill()
	dir := filepath.Dir(path)
	t.Chdir(dir)
	for spec, name := range map[string]string{
		"sqlite:a.db": "a.db", "sqlite://./a.db": "a.db", "sqlite://" + dir + "/a.db": "a.db", "sqlite:a.db?mode=rwc": "a.db",
		"sqlite:my 100% #1?.db": "my 100% #1?.db", "sqlite://" + dir + "/a%20b.db": "a b.db",
	} {
		g.Expect(os.Rename(path, name)).To(Succeed())
		g.Expect(cell(open(t, spec, true), countA, "")).To(Equal("0"), spec)
		g.Expect(os.Rename(name, path)).To(Succeed())
	}
}

func TestALockOutlivesItsCallAndAnyReading(t *testing.T) {
	inEachJournalMode(t, func(t *testing.T, g Gomega, path string, app *application, reader *DB) {
		writer := open(t, "sqlite:"+path, false)
		g.Expect(writer.Exec(t.Context(), "BEGIN EXCLUSIVE", Values{})).To(Succeed())
		g.Expect(cell(reader, countA, "")).To(Equal("0"))
		g.Expect(app.run("INSERT INTO a VALUES (1)")).To(MatchError(ContainSubstring("locked")))
		g.Expect(writer.Exec(t.Context(), "ROLLBACK; ROLLBACK", Values{})).To(Succeed())
		g.Expect(app.run("INSERT INTO a VALUES (1)")).To(Succeed())

		g.Expect(writer.Exec(t.Context(), "BEGIN; nonsense", Values{})).To(MatchError(ContainSubstring("nonsense")))
		g.Expect(app.run("INSERT INTO a VALUES (1)")).To(Succeed())
	})
}

func TestConcurrentWritesWaitOutABusyFile(t *testing.T) {
	g := NewWithT(t)
	path, app := newFile(t, "wal")
	db := open(t, "sqlite:"+path, false)
	g.Expect(app.run("BEGIN IMMEDIATE")).To(Succeed())
	var writers errgroup.Group
	for i := range 200 {
		writers.Go(func() error {
			return db.Exec(t.Context(), "BEGIN; SELECT * FROM a; INSERT INTO a VALUES ({resource}); COMMIT", Values{Resource: strconv.Itoa(i)})
		})
	}
	time.Sleep(150 * time.Millisecond)
	g.Expect(app.run("COMMIT")).To(Succeed())
	g.Expect(writers.Wait()).To(Succeed())
	g.Expect(cell(db, "SELECT count(DISTINCT id) FROM a", "")).To(Equal("200"))
}
