package database

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"pgregory.net/rapid"
)

func TestPlaceholdersBecomeParameters(t *testing.T) {
	for _, c := range []struct {
		dialect      Dialect
		script, want string
		arguments    []any
	}{
		{Postgres, `a = {resource} OR b = '{resource}';`, `a = $1 OR b = $2`, []any{"r", "r"}},
		{Postgres, `a LIKE '%''{resource}%'`, `a LIKE $1`, []any{"%'r%"}},
		{Postgres, `a LIKE E'\'{resource}'`, `a LIKE (E'\'' || $1)`, []any{"r"}},
		{Postgres, `now() + interval '{seconds} s'`, `now() + CAST($1 AS interval)`, []any{"7 s"}},
		{Postgres, `concat(f(1), {resource})`, `concat(f(1), $1::text)`, []any{"r"}},
		{MySQL, `a LIKE "%\"{resource}" # it's {seconds}`, `a LIKE CONCAT("%\"", ?) # it's {seconds}`, []any{"r"}},
		{SQLite, `a LIKE '\{resource}%' /* ' */ + {seconds}`, `a LIKE ('\' || ? || '%') /* ' */ + ?`, []any{"r", int64(7)}},
	} {
		g := NewWithT(t)
		bound, err := bind(c.dialect, c.script, Values{Resource: "r", Seconds: 7})
		g.Expect(bound, err).To(HaveLen(1))
		g.Expect(strings.Fields(bound[0].text)).To(Equal(strings.Fields(c.want)))
		g.Expect(bound[0].arguments).To(Equal(c.arguments))
	}
}

func TestScriptsSplitOnlyBetweenStatements(t *testing.T) {
	for dialect, script := range map[Dialect]string{
		Postgres: "\uFEFFBEGIN;; DO $x$ BEGIN a; $$ END $x$;\r\nSELECT ';' -- ;\n; -- the end",
		MySQL:    "BEGIN; CREATE TRIGGER t BEGIN IF a THEN b; END IF; CASE c WHEN 1 THEN d; END CASE; END; SELECT `;`",
		SQLite:   "BEGIN; CREATE TRIGGER t BEGIN SELECT CASE WHEN a THEN b END; c; END; END",
	} {
		NewWithT(t).Expect(bind(dialect, script, Values{})).To(HaveLen(3), script)
	}
}

func TestSQLThatCannotBeBoundIsAnError(t *testing.T) {
	for script, want := range map[string]string{
		`SELECT 'a`: "never closed", `DO $$ a`: "never closed",
		`DO $$ {resource} $$`: "cannot be bound", `SELECT "{resource}"`: "cannot be bound",
	} {
		_, err := bind(Postgres, script, Values{})
		NewWithT(t).Expect(err).To(MatchError(ContainSubstring(want)))
	}
}

func TestAnyResourceStaysText(t *testing.T) {
	path, _ := newFile(t, "wal")
	db := open(t, "sqlite:"+path, true)
	rapid.Check(t, func(t *rapid.T) {
		id := rapid.StringMatching(`([a'";\\%?é -]|\{seconds\}){1,8}`).Draw(t, "id")
		_, rows, err := db.Query(t.Context(), `SELECT {resource} || '{resource}' || '<{resource}''>'`, Values{Resource: id})
		if err != nil || rows[0][0].String != id+id+"<"+id+"'>" {
			t.Fatal(rows, err)
		}
	})
}

func FuzzBind(f *testing.F) {
	f.Add(`SELECT interval '{seconds} s', E'\'{resource}', $a$;$a$; CREATE x BEGIN ; END -- '`)
	f.Fuzz(func(t *testing.T, script string) {
		for dialect := range lexers {
			one, _ := bind(dialect, script, Values{Resource: "a"})
			other, _ := bind(dialect, script, Values{Resource: "';", Seconds: 1})
			for i := range one {
				if one[i].text != other[i].text {
					t.Errorf("the values changed %q into %q", one[i].text, other[i].text)
				}
			}
		}
	})
}
