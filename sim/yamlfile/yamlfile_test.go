package yamlfile_test

import (
	"encoding/binary"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"testing"
	"time"
	"unicode/utf16"

	"go.yaml.in/yaml/v3"
	"pgregory.net/rapid"

	"github.com/hookassay/hookassay/sim/yamlfile"
)

type settings struct {
	Target string            `yaml:"target"`
	Settle time.Duration     `yaml:"settle"`
	Seed   int32             `yaml:"seed"`
	Rate   float64           `yaml:"rate"`
	Strict bool              `yaml:"strict"`
	Only   []string          `yaml:"only,omitempty"`
	Set    map[string]string `yaml:"set,omitempty"`
	Inner  *settings         `yaml:"inner,omitempty"`
}

func decode(t *testing.T, text string) settings {
	t.Helper()
	var got settings
	if err := yamlfile.Decode("f.yaml", []byte(text), &got); err != nil {
		t.Fatal(err)
	}
	return got
}

func inUTF16(text string, order binary.AppendByteOrder) string {
	var encoded []byte
	for _, unit := range utf16.Encode([]rune("\ufeff" + text)) {
		encoded = order.AppendUint16(encoded, unit)
	}
	return string(encoded)
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const clean = "# note\ntarget: |\n  café\n  ☕\nsettle: 1m30s\nseed: 7\nonly: [a, 410]\nset: {v: 1.10}\ninner:\n  strict: true\n"
	want := settings{
		Target: "café\n☕\n", Settle: 90 * time.Second, Seed: 7, Only: []string{"a", "410"},
		Set: map[string]string{"v": "1.10"}, Inner: &settings{Strict: true},
	}
	crlf := strings.ReplaceAll(clean, "\n", "\r\n")
	for name, text := range map[string]string{
		"clean": clean, "BOM": "\ufeff" + clean, "CRLF": crlf, "markers": "---\n" + clean + "---\n",
		"UTF-16LE": inUTF16(crlf, binary.LittleEndian), "UTF-16BE": inUTF16(clean, binary.BigEndian),
	} {
		if got := decode(t, text); !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}

func TestWhatIsLeftOutKeepsItsValue(t *testing.T) {
	for _, text := range []string{"", "# nothing\n", "seed:\n", "seed: null\n"} {
		got := settings{Seed: 3}
		if err := yamlfile.Decode("f.yaml", []byte(text), &got); err != nil || got.Seed != 3 {
			t.Errorf("%q: seed %d, error %v", text, got.Seed, err)
		}
	}
}

func TestMergeKeys(t *testing.T) {
	got := decode(t, "inner: &a {seed: 1, target: a}\nseed: 2\n<<: [*a, {target: b, rate: 0.5}]\n")
	if got.Seed != 2 || got.Target != "a" || got.Rate != 0.5 {
		t.Errorf("an own key beats a merged one, and an earlier source a later: got %+v", got)
	}
}

func laughs(leaf string, levels int) string {
	text := "k0: &k0 " + leaf + "\n"
	for i := 1; i <= levels; i++ {
		text += fmt.Sprintf("k%d: &k%d [%s]\n", i, i, strings.Repeat(fmt.Sprintf("*k%d,", i-1), 9))
	}
	return text
}

func TestErrors(t *testing.T) {
	for _, c := range []struct{ text, want string }{
		{"seed: 1\ntagret: x", `f.yaml:2: unknown key "tagret"; did you mean "target"?`},
		{"inner:\n  zzz: 1", `f.yaml:2: unknown key "zzz" in inner; choose from inner, only,`},
		{"seed: 1\n\nseed: 2", `f.yaml:3: the key "seed" is already set on line 1`},
		{"seed: 1\n---\nseed: 2", "f.yaml:2: a second document"},
		{"inner:\n\tseed: 1", "f.yaml:2: a tab"},
		{"inner:\n  seed: 1\n\trate: 1", "a tab"},
		{"seed: 1\nonly: [a\nrate: 1", "f.yaml:2: this is not valid YAML"},
		{"seed: 1\ntarget: a: b", "f.yaml:2: a key cannot start here"},
		{"settle: 10", "f.yaml:1: settle must be a duration with a unit"},
		{"settle: 2d", "settle must be a duration"},
		{"seed: 1.5", "seed must be a whole number"},
		{"seed: 010", "seed must be a whole number"},
		{"seed: 99999999999", "seed must be a whole number"},
		{"rate: fast", "rate must be a number"},
		{"inner: {strict: maybe}", "inner.strict must be true or false"},
		{"only: a", "only must be a list"},
		{"only: [a, null]", "only must be a list with no empty item"},
		{"target: [a]", "target must be text"},
		{"set: [a]", "set must be a mapping"},
		{"- a", "f.yaml:1: expected a mapping"},
		{"target: {{name}}", "put quotes round a value that starts with {{"},
		{"<<: 1", "<< takes a mapping"},
		{"target: *nowhere", "unknown anchor"},
		{"inner: &a {inner: *a}", "the alias *a is inside the value that it names"},
		{"target: caf\xe9 au lait", "f.yaml: the file is not UTF-8"},
		{"t\x00a\x00", "save it as UTF-8"},
		{"only: " + strings.Repeat("[", 100) + strings.Repeat("]", 100), "nest more than 64 deep"},
		{strings.Repeat("[", 20000), "nest more than 64 deep"},
		{laughs("x", 12), "passes the limit"},
		{laughs(strings.Repeat("x", 200_000), 2), "passes the limit"},
		{strings.Repeat("#", yamlfile.MaxBytes+1), "f.yaml: the file is larger than the limit of 1 MiB"},
	} {
		err := yamlfile.Decode("f.yaml", []byte(c.text), new(settings))
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%.40q: got %v, want %q", c.text, err, c.want)
		}
	}
}

func TestNearest(t *testing.T) {
	known := []string{"molnpay", "mobazha", "moderncollections", "id"}
	for word, want := range map[string]string{
		"molnpya": "molnpay", "MOBAZHA": "mobazha", "modern-collections": "moderncollections",
		"modern": "moderncollections", "stripe": "", "": "", "to": "",
	} {
		if got, ok := yamlfile.Nearest(word, known); got != want || ok != (want != "") {
			t.Errorf("Nearest(%q) = %q, %v; want %q", word, got, ok, want)
		}
	}
}

func TestDecodesWhatTheLibraryWrites(t *testing.T) {
	text := rapid.StringMatching(`[ -~é☕]{0,12}`)
	rapid.Check(t, func(t *rapid.T) {
		want := settings{
			Target: text.Draw(t, "target"),
			Settle: time.Duration(rapid.Int64().Draw(t, "settle")),
			Seed:   rapid.Int32().Draw(t, "seed"),
			Strict: rapid.Bool().Draw(t, "strict"),
			Only:   rapid.SliceOfN(text, 1, 4).Draw(t, "only"),
			Set:    rapid.MapOfN(rapid.StringMatching(`[a-z0-9 :#]{1,6}`), text, 1, 4).Draw(t, "set"),
		}
		data, err := yaml.Marshal(want)
		if err != nil {
			t.Fatal(err)
		}
		var got settings
		if err := yamlfile.Decode("f.yaml", data, &got); err != nil || !reflect.DeepEqual(got, want) {
			t.Fatalf("%s gave %+v, %v", data, got, err)
		}
	})
}

func FuzzDecode(f *testing.F) {
	for _, seed := range []string{"target: a\nonly: [b]", "inner: &a {seed: 1}\n<<: *a", "set: {a: !!binary x}", "---\n...\n---", laughs("x", 2)} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		err := yamlfile.Decode("f.yaml", data, new(settings))
		if err == nil {
			return
		}
		fault, ok := errors.AsType[*yamlfile.Error](err)
		if !ok || fault.File != "f.yaml" || strings.Contains(fault.Message, "yamlfile_test.") {
			t.Fatalf("not a plain error about the file: %v", err)
		}
	})
}
