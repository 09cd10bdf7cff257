// Package flow follows each HMAC through parsed source to the comparisons that it meets.
//
// It runs the code on abstract values: each function once as a stranger would
// call it, and once more for each kind of arguments that the source gives it.
package flow

import (
	"maps"
	"slices"

	"github.com/hookassay/hookassay/suites/scan/internal/language"
	"github.com/hookassay/hookassay/suites/scan/internal/syntax"
)

// stepsPerToken bounds the work on a file, so that time is linear in its size.
const stepsPerToken = 400

// mostRounds bounds the chain of fields that a digest is followed through against the order of the source.
const mostRounds = 3

// File is a parsed file.
type File struct {
	Path     string
	Language *language.Language
	Tree     *syntax.Tree
	// NamesHMAC is set if the word occurs in it.
	NamesHMAC bool
	Verifiers []language.Verifier
}

// Place is a line of a file.
type Place struct {
	File *File
	Line int
}

// Result is what the files do with their HMACs.
type Result struct {
	Unsafe                []Place
	HMACs, Safe, Silenced int
	SDKs                  []string
	// Unfinished lists the files that ran out of steps.
	Unfinished []*File
	// Offered names the functions that return a digest, and Wanted those that get one but were not found.
	Offered, Wanted []Link
}

type places map[Place]bool

type analysis struct {
	unsafe, safe, hmacs, silenced places

	sdks                   map[string]bool
	functions              map[Link][]*closure
	wanted                 map[Link]bool
	roles                  map[roleKey]language.Role
	closures, depth, round int
	// unsettled is set when a shared variable gains a digest, which earlier runs have not seen.
	unsettled bool
}

// unit is the state of one file.
type unit struct {
	*analysis
	*File
	module           *scope
	classes          map[string]*scope
	methods          map[string][]*closure
	hoisted, defined map[*syntax.Node]bool
	exports          []export
	steps            int
}

// Analyse follows the HMACs of these files, within and between them.
func Analyse(files []*File) Result {
	a := &analysis{
		unsafe: places{}, safe: places{}, hmacs: places{}, silenced: places{},
		sdks: map[string]bool{}, functions: map[Link][]*closure{}, wanted: map[Link]bool{}, roles: map[roleKey]language.Role{},
	}
	var tops []*frame
	for _, file := range files {
		top := a.open(file)
		top.hoist(file.Tree.Root)
		tops = append(tops, top)
	}
	// The first round defines what only running defines, and a later one sees the fields that the last one set.
	for _, top := range tops {
		top.statements(top.Tree.Root)
	}
	for a.round == 0 || a.round < mostRounds && a.unsettled {
		a.round, a.unsettled = a.round+1, false
		// A call that was judged by its name may now be known by its code.
		clear(a.unsafe)
		clear(a.safe)
		for _, top := range tops {
			top.forget()
		}
		for _, top := range tops {
			top.statements(top.Tree.Root)
			top.runMade()
		}
	}
	return a.result(tops)
}

func (a *analysis) open(file *File) *frame {
	u := &unit{
		analysis: a, File: file, module: &scope{kind: functionScope}, steps: stepsPerToken * (file.Tree.Tokens + 100),
		classes: map[string]*scope{}, methods: map[string][]*closure{},
		hoisted: map[*syntax.Node]bool{}, defined: map[*syntax.Node]bool{},
	}
	return &frame{unit: u, scope: u.module, home: u.module}
}

// forget drops the closures that the next round makes anew.
func (f *frame) forget() {
	f.made = slices.DeleteFunc(f.made, func(c *closure) bool { return c.node.Text == "" })
	f.writes = nil
}

func (a *analysis) result(tops []*frame) Result {
	var r Result
	for _, top := range tops {
		for _, e := range top.exports {
			if top.apply(e.function, nil).carries() {
				r.Offered = append(r.Offered, e.links...)
			}
		}
		if top.steps < 0 {
			r.Unfinished = append(r.Unfinished, top.File)
		}
	}
	maps.DeleteFunc(a.safe, func(p Place, _ bool) bool { return a.unsafe[p] })
	r.Unsafe, r.Wanted = slices.Collect(maps.Keys(a.unsafe)), slices.Collect(maps.Keys(a.wanted))
	r.HMACs, r.Safe, r.Silenced = len(a.hmacs), len(a.safe), len(a.silenced)
	r.SDKs = slices.Sorted(maps.Keys(a.sdks))
	return r
}

func (u *unit) step() bool {
	u.steps--
	return u.steps >= 0
}

func (u *unit) note(kind places, line int) { kind[Place{u.File, line}] = true }

func (f *frame) report(line int) {
	if f.Tree.Silenced[line] || f.Tree.Silenced[f.start] {
		f.note(f.silenced, line)
	} else {
		f.note(f.unsafe, line)
	}
}
