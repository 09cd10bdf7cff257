// Package scan finds where source code compares an HMAC in a way that is not constant-time.
package scan

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/hookassay/hookassay/suites/scan/internal/flow"
	"github.com/hookassay/hookassay/suites/scan/internal/language"
	"github.com/hookassay/hookassay/suites/scan/internal/syntax"
)

const (
	// farthestLink is how many files away from its HMAC a digest is followed.
	farthestLink = 2
	// parsePatience ends the lexer's backtracking on a file that is not really source.
	parsePatience = 10 * time.Second
)

// Options changes what is read.
type Options struct {
	// All also reads dependencies, build output and tests.
	All bool
}

// source is a file in a known language.
type source struct {
	path     string
	language *language.Language
	lines    int
	// passedOver is empty unless the file cannot be judged.
	passedOver Reason
	// Only a file that can matter is parsed, and keeps its text.
	parsed *flow.File
	text   string
}

// Path scans a folder or one file. Findings name their files from the working directory.
func Path(ctx context.Context, name string, o Options) (Report, error) {
	info, err := os.Stat(name)
	if err != nil {
		return Report{}, fmt.Errorf("cannot scan %s: %w", name, cmp.Or(errors.Unwrap(err), err))
	}
	var report Report
	folder := name
	if info.IsDir() {
		report, err = FS(ctx, os.DirFS(folder), o)
	} else if l := language.Of(name); l != nil && info.Mode().IsRegular() {
		folder = filepath.Dir(name)
		report, err = judge(ctx, os.DirFS(folder), []*source{{path: filepath.Base(name), language: l}})
	} else {
		err = fmt.Errorf("it is neither a folder nor a file of %s", languageNames())
	}
	if err != nil {
		return Report{}, fmt.Errorf("cannot scan %s: %w", name, err)
	}
	for i, finding := range report.Findings {
		report.Findings[i].File = filepath.Join(folder, finding.File)
	}
	return report, nil
}

// FS scans a tree of files.
func FS(ctx context.Context, tree fs.FS, o Options) (Report, error) {
	sources, err := list(ctx, tree, o)
	if err != nil {
		return Report{}, err
	}
	return judge(ctx, tree, sources)
}

func judge(ctx context.Context, tree fs.FS, sources []*source) (Report, error) {
	var result flow.Result
	matters, parsed := namesHMACOrSDK, 0
	for range 1 + farthestLink {
		if err := parseThose(ctx, tree, sources, matters); err != nil {
			return Report{}, err
		}
		var files []*flow.File
		for _, s := range sources {
			if s.parsed != nil {
				files = append(files, s.parsed)
			}
		}
		if len(files) == parsed {
			break
		}
		result, parsed = flow.Analyse(files), len(files)
		if len(result.Offered)+len(result.Wanted) == 0 {
			break
		}
		matters = linkedTo(result)
	}
	return newReport(sources, result), ctx.Err()
}

func namesHMACOrSDK(_ *source, text string) bool {
	lower := strings.ToLower(text)
	return language.MayHoldHMAC(lower) || len(language.VerifiersIn(lower)) > 0
}

// parseThose parses the files that matter, among those not yet parsed.
func parseThose(ctx context.Context, tree fs.FS, sources []*source, matters func(*source, string) bool) error {
	var workers errgroup.Group
	workers.SetLimit(runtime.GOMAXPROCS(0))
	for _, s := range sources {
		if s.parsed != nil || s.passedOver != "" || ctx.Err() != nil {
			continue
		}
		workers.Go(func() error {
			var text string
			text, s.passedOver = read(tree, s.path)
			if s.lines = countLines(text); s.passedOver == "" && matters(s, text) {
				s.parse(ctx, text)
			}
			return nil
		})
	}
	return cmp.Or(workers.Wait(), ctx.Err())
}

func (s *source) parse(ctx context.Context, text string) {
	ctx, cancel := context.WithTimeout(ctx, parsePatience)
	defer cancel()
	tree, err := syntax.Parse(ctx, s.language, text)
	if err != nil {
		s.passedOver = TooComplex
		return
	}
	lower := strings.ToLower(text)
	s.text, s.parsed = text, &flow.File{
		Path: s.path, Language: s.language, Tree: tree,
		NamesHMAC: strings.Contains(lower, "hmac"), Verifiers: language.VerifiersIn(lower),
	}
}

// linkedTo selects the files that may call a function that returns a digest, or define one that gets a digest.
func linkedTo(result flow.Result) func(*source, string) bool {
	links, names := map[flow.Link]bool{}, map[string]bool{}
	for _, link := range slices.Concat(result.Offered, result.Wanted) {
		link.Name = strings.TrimRight(link.Name, "?!")
		links[link], names[link.Name] = true, true
	}
	return func(s *source, text string) bool {
		mentioned := map[string]bool{}
		for word := range strings.FieldsFuncSeq(text, outsideName) {
			if names[word] {
				mentioned[word] = true
			}
		}
		if len(mentioned) == 0 {
			return false
		}
		owners := map[string]bool{"": true}
		for _, owner := range flow.FileOwners(s.path) {
			owners[owner] = true
		}
		for word := range strings.FieldsFuncSeq(language.Fold(text), outsideName) {
			owners[word] = true
		}
		for name := range mentioned {
			for owner := range owners {
				if links[flow.Link{Language: s.language, Name: name, Owner: owner}] {
					return true
				}
			}
		}
		return false
	}
}

func outsideName(r rune) bool {
	return r < 0x80 && r != '_' && (r < '0' || r > '9') && (r|' ' < 'a' || r|' ' > 'z')
}

func languageNames() string {
	var names []string
	for _, l := range language.All {
		names = append(names, l.Name)
	}
	return strings.Join(names, ", ") + " or TypeScript"
}
