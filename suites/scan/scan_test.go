package scan

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"github.com/hookassay/hookassay/suites/scan/internal/language"
)

const unsafeJS = "const mine = crypto.createHmac('sha256', key).digest('hex')\nif (mine === given) accept()\n"

func tree(files map[string]string) fstest.MapFS {
	out := fstest.MapFS{}
	for name, text := range files {
		out[name] = &fstest.MapFile{Data: []byte(text)}
	}
	return out
}

func TestHowAFileIsSavedChangesNothing(t *testing.T) {
	all := examples(t)
	rapid.Check(t, func(r *rapid.T) {
		e := all[rapid.IntRange(0, len(all)-1).Draw(r, "example")]
		ending := rapid.SampledFrom([]string{"\n", "\r\n", "\r", " \n"}).Draw(r, "line ending")
		encoding := rapid.IntRange(0, 3).Draw(r, "encoding")
		saved := map[string]string{}
		for name, file := range e.files {
			text := strings.ReplaceAll(string(file.Data), "\n", ending)
			text = strings.ReplaceAll(text, "\\ \n", "\\\n")
			if ending == " \n" && strings.Contains(text, "<<~") {
				r.Skip("a space after its closing word changes a heredoc")
			}
			switch encoding {
			case 1:
				text = "\ufeff" + text
			case 2, 3:
				text, _ = unicode.UTF16(encoding == 2, unicode.UseBOM).NewEncoder().String(text)
			}
			saved[name] = text
		}
		e.check(r, scanned(t, tree(saved)))
	})
}

func TestDependenciesAndTestsAreLeftOut(t *testing.T) {
	files := tree(map[string]string{
		"src/hook.js": unsafeJS, "src/api/build/route.js": unsafeJS, "latest.js": unsafeJS,
		"node_modules/a/index.js": unsafeJS, "dist/hook.js": unsafeJS, ".next/hook.js": unsafeJS,
		"src/hook.test.js": unsafeJS, "tests/hook.js": unsafeJS,
	})
	if report := scanned(t, files); len(report.Findings) != 3 || report.Files != 3 {
		t.Errorf("by default: %v", report.Findings)
	}
	if report, err := FS(t.Context(), files, Options{All: true}); err != nil || len(report.Findings) != len(files) {
		t.Errorf("with All: %v, %v", report.Findings, err)
	}
}

// locked refuses to open one file.
type locked struct{ tree fs.FS }

func (l locked) Open(name string) (fs.File, error) {
	if strings.HasPrefix(name, "locked") {
		return nil, fs.ErrPermission
	}
	return l.tree.Open(name)
}

func TestFilesThatCannotBeJudgedAreCounted(t *testing.T) {
	report, err := FS(t.Context(), locked{tree(map[string]string{
		"binary.js": unsafeJS + "\x00", "one.min.js": unsafeJS, "wide.js": unsafeJS + strings.Repeat("a();", 1000),
		"huge.js": strings.Repeat(unsafeJS, 30000), "deep.js": unsafeJS + strings.Repeat("(\n", 5000),
		"locked.js": unsafeJS, "locked/hook.js": unsafeJS, "hook.js": unsafeJS,
	})}, Options{})
	want := map[Reason]int{Binary: 1, Minified: 2, Huge: 1, TooComplex: 1, Unreadable: 2}
	if err != nil || !maps.Equal(report.PassedOver, want) || len(report.Findings) != 1 {
		t.Errorf("got %s, %v", report.Summary(), err)
	}
}

func TestPathTakesFoldersFilesAndLinks(t *testing.T) {
	folder := t.TempDir()
	file := filepath.Join(folder, "hook.test.js")
	if err := errors.Join(os.WriteFile(file, []byte(unsafeJS), 0o600), os.Symlink(folder, filepath.Join(folder, "loop")),
		os.Symlink("self.js", filepath.Join(folder, "self.js"))); err != nil {
		t.Skip(err)
	}
	for path, o := range map[string]Options{folder: {All: true}, file: {}} {
		report, err := Path(t.Context(), path, o)
		if want := (Finding{file, 2, "if (mine === given) accept()", "crypto.timingSafeEqual"}); err != nil || len(report.Findings) != 1 || report.Findings[0] != want {
			t.Errorf("%s gave %v, %v", path, report.Findings, err)
		}
	}
	interrupted, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Path(interrupted, folder, Options{}); !errors.Is(err, context.Canceled) {
		t.Errorf("an interrupted scan gave %v", err)
	}
}

func TestDisplayMasksSecretsAndControlCharacters(t *testing.T) {
	for line, want := range map[string]string{
		`createHmac('sha256', 'hunter2').digest('hex') === h['x-signature']`: `createHmac('sha256', '***').digest('hex') === h['x-signature']`,
		`a == f("c2VjcmV0c2VjcmV0c2VjcmV0")`:                                 `a == f("***")`,
		`a == b // whsec_abc or 9f86d081884c7d659a2f`:                        `a == b // *** or ***`,
		"\tsig === `sha256=${mac}`":                                          "sig === `sha256=${mac}`",
		"a == b \x1b[2J":                                                     `a == b \x1b[2J`,
	} {
		if got := display(line); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func FuzzScan(f *testing.F) {
	for _, e := range examples(f) {
		for _, file := range e.files {
			f.Add(string(file.Data))
		}
	}
	f.Fuzz(func(t *testing.T, text string) { scanInEachLanguage(t, text) })
}

func scanInEachLanguage(t *testing.T, text string) {
	files := map[string]string{}
	for _, l := range language.All {
		files["hook"+l.Extensions[0]] = text + "\nhmac"
	}
	report := scanned(t, tree(files))
	judged := report.Files
	for _, n := range report.PassedOver {
		judged += n
	}
	if judged != len(files) {
		t.Errorf("%d files gave %s", len(files), report.Summary())
	}
}

func TestScrambledSourceIsAccountedFor(t *testing.T) {
	var words []string
	for _, e := range examples(t) {
		for _, file := range e.files {
			words = append(words, strings.SplitAfter(string(file.Data), " ")...)
		}
	}
	words = append(words, strings.Split("( ) [ ] { } , . : ; = => -> ? | \n end do def func lambda for in range", " ")...)
	word := rapid.Custom(func(r *rapid.T) string { return words[len(words)-1-rapid.IntRange(0, len(words)-1).Draw(r, "word")] })
	rapid.Check(t, func(r *rapid.T) {
		scanInEachLanguage(t, strings.Join(rapid.SliceOfN(word, 1, 40).Draw(r, "words"), " "))
	})
}

// BenchmarkScan reads trees of 100-line files, of which one in a hundred or all hold an HMAC.
func BenchmarkScan(b *testing.B) {
	const filler = "// Adds up an order.\nfunction total%d(order, rate) {\n  const lines = order.lines.filter(line => line.kind === 'item')\n" +
		"  let sum = 0\n  for (const line of lines) {\n    sum += line.price * line.count\n  }\n  log(`total ${sum}`)\n  return sum * rate\n}\n"
	var plain strings.Builder
	for i := range 10 {
		fmt.Fprintf(&plain, filler, i)
	}
	for _, every := range []int{100, 1} {
		for _, size := range []int{300, 3000} {
			files := map[string]string{}
			for i := range size {
				name := fmt.Sprintf("part%d/file%d.js", i/100, i)
				if files[name] = plain.String(); i%every == 0 {
					files[name] += unsafeJS
				}
			}
			folder := b.TempDir()
			if err := os.CopyFS(folder, tree(files)); err != nil {
				b.Fatal(err)
			}
			b.Run(fmt.Sprintf("hmac-in-1-of-%d/files-%d", every, size), func(b *testing.B) {
				lines := 0
				for b.Loop() {
					report, err := Path(b.Context(), folder, Options{})
					if err != nil || len(report.Findings) != size/every {
						b.Fatal(report.Summary(), err)
					}
					lines += report.Lines
				}
				b.ReportMetric(float64(lines)/b.Elapsed().Seconds(), "lines/s")
			})
		}
	}
}
