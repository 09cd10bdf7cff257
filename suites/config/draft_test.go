package config

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/hookassay/hookassay/suites/discover"
)

func TestADraftHoldsNoSecretAndReadsBack(t *testing.T) {
	t.Chdir(t.TempDir())
	first := mustResolve(t, []string{"--target", someTarget + "?token=hunter-0", "--contract", "molnpay", "--secret", "hunter-1",
		"--header", "X-Key: hunter-2", "--observe", "postgres://me:hunter%403@localhost/app", "--observe-query", "SELECT '$$'",
		"--exec", "API_KEY=hunter-4 node app.js", "--setup", "cmd:psql 'postgres://me:hunter-5@localhost/app'"})
	draft, err := first.Draft(DefaultFile, discover.Findings{Database: true, Query: "SELECT '$$'", Notes: []string{"a\nexec: b"}}, []string{"MY_SECRET=hunter-1"})
	if err != nil || strings.Contains(string(draft.Text), "hunter") {
		t.Fatalf("%v\n%s", err, draft.Text)
	}
	var names []string
	for _, export := range draft.Exports {
		names = append(names, export.Name)
	}
	if got := strings.Join(names, " "); got != "HOOKASSAY_TARGET HEADER_X_KEY DB_PASSWORD HOOKASSAY_SETUP API_KEY" {
		t.Errorf("exports %s", got)
	}
	write(t, DefaultFile, string(draft.Text))
	want := first.options
	want.Exec = `API_KEY="${API_KEY:?}" node app.js`
	got := mustResolve(t, nil, "HOOKASSAY_TARGET="+want.Target, "MY_SECRET=hunter-1", "HEADER_X_KEY=hunter-2", "DB_PASSWORD=hunter@3", "HOOKASSAY_SETUP="+want.Setup).options
	got.Masked, want.Masked = nil, nil
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v\nwant %+v", got, want)
	}
}

func TestADraftInAnotherFolderMeansTheSame(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := os.Mkdir("ci", 0o700); err != nil {
		t.Fatal(err)
	}
	s := mustResolve(t, []string{"--target", someTarget, "--observe", "sqlite:app.db", "--exec", "./app"})
	draft, err := s.Draft("ci/h.yaml", discover.Findings{Contract: "molnpay", Database: true, Query: "SELECT 1"}, nil)
	if err != nil {
		t.Fatal(err)
	}
	write(t, "ci/h.yaml", string(draft.Text))
	database, _ := filepath.Abs("app.db")
	if o := mustResolve(t, []string{"--config", "ci/h.yaml"}).options; o.Observe != "sqlite:"+database || o.Exec != "cd .. && ./app" {
		t.Errorf("%+v", o)
	}
}

func TestADraftKeepsAnyText(t *testing.T) {
	path := filepath.Join(t.TempDir(), DefaultFile)
	rapid.Check(t, func(r *rapid.T) {
		event := rapid.OneOf(rapid.StringMatching(`[a-z0${}#'"*&~:][ a-z0${}#'"*&~:\n]{0,12}x`), rapid.SampledFrom([]string{"null", "~", "010"})).Draw(r, "event")
		draft, err := mustResolve(t, []string{"--target", someTarget, "--event", event}).Draft(path, discover.Findings{Contract: "molnpay"}, nil)
		if err != nil {
			r.Fatal(err)
		}
		write(t, path, string(draft.Text))
		if s, err := resolve([]string{"--config", path}, nil); err != nil || s.options.Event != event {
			r.Fatalf("%v\n%s", err, draft.Text)
		}
	})
}
