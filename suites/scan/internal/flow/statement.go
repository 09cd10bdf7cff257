package flow

import (
	"strconv"

	"github.com/hookassay/hookassay/suites/scan/internal/syntax"
)

// frame is one run of a function, or of a file's top level.
type frame struct {
	*unit
	// scope is the innermost scope, and home is the function's.
	scope, home *scope
	writes      []write
	result      value
	results     []*syntax.Node
	// made lists the functions defined in this run, each of which is run in its turn.
	made []*closure

	// start is the first line of the statement.
	start int
	// subject is what the nearest switch compares its cases with.
	subject value
	// looping is set inside a loop or a callback, and binding while parameters get their values.
	looping, binding bool
	patience         patience
}

// patience is what becomes of a comparison of single bytes.
type patience uint8

const (
	// stops means that the first difference may end the loop.
	stops patience = iota
	// branches means that a difference takes a branch, and the loop goes on.
	branches
	// accumulates means that the result is folded in without a branch.
	accumulates
)

// within runs a body in a scope of its own, where the language has those.
func (f *frame) within(body func() value) value {
	if !f.Language.BlockScope {
		return body()
	}
	outer := f.scope
	f.scope = outer.child(blockScope)
	defer func() { f.scope = outer }()
	return body()
}

// statements runs a block in the current scope, and gives its last value or that of any of its cases.
func (f *frame) statements(block *syntax.Node) value {
	if !block.Is(syntax.Block) {
		return f.eval(block)
	}
	f.hoist(block)
	var earlier, latest value
	mark := len(f.writes)
	for _, statement := range block.Items {
		if statement == nil {
			continue
		}
		if statement.Start > 0 {
			f.start = statement.Start
		}
		switch {
		case statement.Kind == syntax.Function && statement.Text != "":
			latest = value{}
		case statement.Kind == syntax.Case:
			f.merge(mark)
			earlier = join(earlier, latest)
			latest = f.eval(statement)
		default:
			latest = f.eval(statement)
		}
	}
	return join(latest, earlier)
}

// hoist declares a block's classes and functions, which may be used before they are defined.
func (f *frame) hoist(block *syntax.Node) {
	for _, n := range block.Items {
		switch {
		case n.Is(syntax.Class):
			f.inClass(n, func() { f.hoist(n.Right) })
		case n.Is(syntax.Function) && n.Text != "" && n.Right != nil && (f.scope.kind != classScope && f.scope != f.module || !f.hoisted[n]):
			f.hoisted[n] = true
			f.declareFunction(n)
		}
	}
}

func (f *frame) declareFunction(n *syntax.Node) {
	c := f.enclose(n)
	home := f.scope
	if n.Left != nil {
		home = f.classNamed(n.Left.Type)
		c.scope = home
	}
	if home.kind == classScope {
		home.member(n.Text).value.function = c
	} else {
		home.declare(n.Text, &variable{value: value{function: c}, owner: f})
	}
	if home.kind == classScope {
		f.defineMethod(n.Text, c, home.name)
	} else if home == f.module {
		f.define(n.Text, c, "")
	}
}

func (f *frame) classNamed(name string) *scope {
	class := f.classes[name]
	if class == nil {
		class = &scope{kind: classScope, parent: f.scope, name: name}
		class.class = class
		f.classes[name] = class
	}
	return class
}

func (f *frame) inClass(n *syntax.Node, body func()) {
	outer := f.scope
	name := n.Text
	if name == "" && outer.kind == classScope {
		name = outer.name // Ruby's "class << self".
	} else if name == "" {
		name = "class at " + strconv.Itoa(f.start)
	}
	f.scope = f.classNamed(name)
	body()
	f.scope = outer
}

func (f *frame) branch(n *syntax.Node) value {
	leaves := f.looping && n.Right.Contains(isExit)
	patience := f.patience
	if !leaves {
		f.patience = branches
	}
	condition := f.statements(n.Left)
	f.patience = patience
	if condition.grade == difference && leaves {
		f.report(n.Line)
	}
	return f.maybe(n.Right)
}

func isExit(n *syntax.Node) bool {
	return n.Kind == syntax.Exit || n.Kind == syntax.Name && (n.Text == "exit" || n.Text == "die" || n.Text == "abort" || n.Text == "halt")
}

// maybe runs a body that may not run.
func (f *frame) maybe(body *syntax.Node) value {
	mark := len(f.writes)
	result := f.eval(body)
	f.merge(mark)
	return result
}

func (f *frame) loop(n *syntax.Node) value {
	looping, mark := f.looping, len(f.writes)
	f.looping = true
	f.statements(n.Left)
	f.maybe(n.Right)
	f.looping = looping
	for _, w := range f.writes[mark:] {
		w.variable.value = w.variable.value.summed()
	}
	return value{}
}

func (f *frame) each(n *syntax.Node) {
	item := f.eval(n.Right).item()
	if f.Language.IndexFirst {
		item = tuple(value{}, item)
	}
	f.bind(n.Left, item, nil)
}

func (f *frame) collect(n *syntax.Node) value {
	outer, looping := f.scope, f.looping
	f.scope, f.looping = outer.child(blockScope), true
	for _, clause := range n.Items {
		f.eval(clause)
	}
	result := collection(f.eval(n.Left))
	f.scope, f.looping = outer, looping
	return result
}

func (f *frame) choose(n *syntax.Node) value {
	outer := f.subject
	f.subject = f.statements(n.Left)
	result := f.maybe(n.Right)
	f.subject = outer
	return result
}

func (f *frame) exit(n *syntax.Node) {
	result := f.eval(n.Right)
	if n.Right == nil && len(f.results) > 0 {
		var named []value
		for _, declaration := range f.results {
			named = append(named, f.eval(declaration.Left))
		}
		if result = tuple(named...); len(named) == 1 {
			result = named[0]
		}
	}
	switch n.Text {
	case "return":
		f.result = join(f.result, result)
	case "yield":
		f.result = join(f.result, collection(result))
	}
}

func (f *frame) assign(n *syntax.Node) value {
	if n.Text == "=" {
		v := f.eval(n.Right)
		f.bind(n.Left, v, nil)
		return v
	}
	op, patience := n.Text[:len(n.Text)-1], f.patience
	if len(op) == 1 {
		f.patience = accumulates
	}
	right := f.eval(n.Right)
	f.patience = patience
	v := f.operate(op, n.Line, f.eval(n.Left), right)
	// A field that is appended to is a page or a log, which merely quotes the digest.
	if op != "+" || !n.Left.Is(syntax.Member) {
		f.bind(n.Left, v, nil)
	}
	return v
}
