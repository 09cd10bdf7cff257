package scan

import (
	"context"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/hookassay/hookassay/suites/scan/internal/language"
)

const (
	largestFile = 2 << 20
	// A file is minified if its lines are longer than this on average.
	longestMeanLine = 500
)

// leftOutFolders hold dependencies, build output and tests.
var leftOutFolders = strings.Fields(`node_modules bower_components vendor third_party site-packages dist-packages venv __pycache__
	dist build out target obj coverage test tests __tests__ __mocks__ spec testdata e2e`)

var (
	testProject = regexp.MustCompile(`\.\w*Tests?$`)
	testFile    = regexp.MustCompile(`(_test\.(go|py|rb)|_spec\.rb|[.-](test|spec)\.\w+|\.d\.[cm]?ts|Tests?\.(java|cs|php)|IT\.java)$|^(test_.*|tests?|conftest)\.py$`)
)

// list finds the source files. It follows no link to a folder, so it cannot loop.
func list(ctx context.Context, tree fs.FS, o Options) ([]*source, error) {
	var sources []*source
	err := fs.WalkDir(tree, ".", func(name string, entry fs.DirEntry, err error) error {
		switch l := language.Of(name); {
		case name == ".":
			return err
		case err != nil:
			sources = append(sources, &source{path: name, passedOver: Unreadable})
		case entry.IsDir():
			if entry.Name() == ".git" || !o.All && leftOut(name) {
				return fs.SkipDir
			}
		case l != nil && (o.All || !testFile.MatchString(entry.Name())):
			sources = append(sources, &source{path: name, language: l})
		}
		return ctx.Err()
	})
	return sources, err
}

func leftOut(folder string) bool {
	name := path.Base(folder)
	// Below these, "build" and "out" are the names of packages and routes.
	inSource := slices.ContainsFunc(strings.Split(path.Dir(folder), "/"), func(parent string) bool {
		return parent == "src" || parent == "api" || parent == "internal"
	})
	if inSource && slices.Contains([]string{"build", "out", "target", "coverage", "vendor"}, name) {
		return false
	}
	return strings.HasPrefix(name, ".") || slices.Contains(leftOutFolders, strings.ToLower(name)) || testProject.MatchString(name)
}

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// read gives a file as UTF-8 with LF, or the reason to pass over it.
func read(tree fs.FS, name string) (string, Reason) {
	info, err := fs.Stat(tree, name)
	if err != nil || !info.Mode().IsRegular() {
		return "", Unreadable
	}
	if info.Size() > largestFile {
		return "", Huge
	}
	raw, err := fs.ReadFile(tree, name)
	if err == nil {
		raw, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), raw)
	}
	if err != nil {
		return "", Unreadable
	}
	text := string(raw)
	if strings.Contains(text, "\r") {
		text = lineEnds.Replace(text)
	}
	switch {
	case strings.Contains(text, "\x00"):
		return "", Binary
	case strings.Contains(path.Base(name), ".min."), len(text) > longestMeanLine*(countLines(text)+1):
		return "", Minified
	}
	return text, ""
}

func countLines(text string) int {
	if text == "" {
		return 0
	}
	return strings.Count(strings.TrimSuffix(text, "\n"), "\n") + 1
}
