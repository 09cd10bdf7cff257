//go:build integration

package database

import (
	"context"
	"crypto/rand"
	"net/url"
	"os"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
)

// live is a server with a table of the test's own, which its SQL calls TBL.
type live struct {
	Gomega
	spec, table    string
	reader, writer *DB
}

func connect(t *testing.T, variable, columns string) live {
	spec := os.Getenv(variable)
	if spec == "" {
		t.Fatalf("set %s to the URL of a server", variable)
	}
	l := live{NewWithT(t), spec, "t_" + strings.ToLower(rand.Text()), open(t, spec, true), open(t, spec, false)}
	l.Expect(l.exec(l.writer, "CREATE TABLE TBL ("+columns+")", "")).To(Succeed())
	t.Cleanup(func() { l.Expect(l.exec(l.writer, "DROP TABLE TBL", "")).To(Succeed()) })
	return l
}

func (l live) exec(db *DB, script, resource string) error {
	return db.Exec(context.Background(), strings.ReplaceAll(script, "TBL", l.table), Values{Resource: resource, Seconds: 60})
}

func (l live) cell(query, resource string) (string, error) {
	return cell(l.reader, strings.ReplaceAll(query, "TBL", l.table), resource)
}

func onEachServer(t *testing.T, test func(t *testing.T, l live)) {
	for _, variable := range []string{"HOOKTEST_POSTGRES", "HOOKTEST_MYSQL"} {
		t.Run(variable, func(t *testing.T) { test(t, connect(t, variable, "id varchar(80)")) })
	}
}

func TestIntegrationPostgresOperands(t *testing.T) {
	l := connect(t, "HOOKTEST_POSTGRES", "t text, u uuid, n bigint, j jsonb")
	const id = "0b9f6c1e-58a1-4f0e-9d55-3a1c2f7e8b10"
	l.Expect(l.exec(l.writer, `INSERT INTO TBL VALUES ({resource}, '{resource}', {seconds}, '{"id": "{resource}"}')`, id)).To(Succeed())
	for condition, resource := range map[string]string{
		`t = {resource} AND u = {resource} AND j->>'id' = '{resource}' AND j ? 'id'`: id,
		`n = {resource} AND n = '{resource}' AND n::text = {resource}`:               "60",
		`j::text LIKE '%{resource}%' AND t LIKE E'{resource}%'`:                      id,
		`j @> '{"id": "{resource}"}' AND j = jsonb_build_object('id', {resource})`:   id,
		`u = uuid '{resource}' AND u = '{resource}'::uuid AND t IN ({resource})`:     id,
		`interval '{seconds} seconds' = {seconds} * interval '1 second'`:             "",
	} {
		l.Expect(l.cell("SELECT count(*) FROM TBL WHERE "+condition, resource)).To(Equal("1"), condition)
	}
}

func TestIntegrationAResourceStaysText(t *testing.T) {
	onEachServer(t, func(_ *testing.T, l live) {
		const id = `a'; "é\ ?$1`
		l.Expect(l.exec(l.writer, "INSERT INTO TBL VALUES ('<{resource}>'); INSERT INTO TBL VALUES ({resource});", id)).To(Succeed())
		l.Expect(l.cell("SELECT count(*) FROM TBL WHERE id = '{resource}' OR id = '<{resource}>' -- {resource}", id)).To(Equal("2"))
		l.Expect(l.cell("SELECT id FROM TBL WHERE id = {resource}", id)).To(Equal(id))
	})
}

func TestIntegrationQueriesCannotWrite(t *testing.T) {
	onEachServer(t, func(_ *testing.T, l live) {
		l.Expect(l.exec(l.writer, "INSERT INTO TBL VALUES ('a')", "")).To(Succeed())
		for _, query := range []string{"UPDATE TBL SET id = {resource}", "DELETE FROM TBL", "TRUNCATE TABLE TBL", "DROP TABLE TBL"} {
			l.Expect(l.cell(query, "b")).Error().To(MatchError(MatchRegexp(`(?i)read.only`)), query)
		}
		l.Expect(l.cell("SELECT id FROM TBL", "")).To(Equal("a"))
	})
}

func TestIntegrationErrorsNameTheCauseAndNotThePassword(t *testing.T) {
	onEachServer(t, func(t *testing.T, l live) {
		l.Expect(l.cell("SELECT no_such_column FROM TBL", "")).Error().To(MatchError(ContainSubstring("no_such_column")))
		wrong, err := url.Parse(l.spec)
		l.Expect(err).NotTo(HaveOccurred())
		wrong.User = url.UserPassword(wrong.User.Username(), "hunter/@2")
		l.Expect(cell(open(t, wrong.String(), true), "SELECT 1", "")).Error().
			To(MatchError(And(MatchRegexp("authentication failed|Access denied"), Not(ContainSubstring("hunter")))))
	})
}

func TestIntegrationURLParameters(t *testing.T) {
	onEachServer(t, func(t *testing.T, l live) {
		parameters := map[Dialect]string{Postgres: "?sslmode=disable&schema=public", MySQL: "?sslmode=disable&charset=utf8mb4,utf8&parseTime=true"}
		base, _, _ := strings.Cut(l.spec, "?")
		l.Expect(cell(open(t, base+parameters[l.reader.Dialect()], true), "SELECT count(*) FROM "+l.table, "")).To(Equal("0"))
	})
}

func TestIntegrationALockOutlivesItsCall(t *testing.T) {
	onEachServer(t, func(t *testing.T, l live) {
		on, off := "BEGIN; LOCK TABLE TBL", "ROLLBACK"
		if l.writer.Dialect() == MySQL {
			on, off = "LOCK TABLES TBL WRITE", "UNLOCK TABLES"
		}
		l.Expect(l.exec(l.writer, on, "")).To(Succeed())
		ctx, cancel := context.WithTimeout(t.Context(), 300*time.Millisecond)
		defer cancel()
		l.Expect(l.reader.Query(ctx, "SELECT * FROM "+l.table, Values{})).Error().To(HaveOccurred())
		l.Expect(l.exec(l.writer, off, "")).To(Succeed())
		l.Expect(l.cell("SELECT count(*) FROM TBL", "")).To(Equal("0"))
	})
}

func TestIntegrationDroppedConnectionsAreReplaced(t *testing.T) {
	onEachServer(t, func(t *testing.T, l live) {
		own, end := "pg_backend_pid()", "SELECT pg_terminate_backend(ID, 10000)"
		if l.writer.Dialect() == MySQL {
			own, end = "connection_id()", "KILL ID"
		}
		l.Expect(l.exec(l.writer, "INSERT INTO TBL VALUES ("+own+")", "")).To(Succeed())
		for _, query := range []string{"SELECT id FROM TBL", "SELECT " + own} {
			id, err := l.cell(query, "")
			l.Expect(err).NotTo(HaveOccurred())
			l.Expect(l.exec(open(t, l.spec, false), strings.Replace(end, "ID", id, 1), "")).To(Succeed())
		}
		l.Expect(l.exec(l.writer, "INSERT INTO TBL VALUES ('b')", "")).To(Succeed())
		l.Expect(l.cell("SELECT count(*) FROM TBL", "")).To(Equal("2"))
	})
}
