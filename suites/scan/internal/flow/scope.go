package flow

import (
	"strconv"
	"strings"

	"github.com/hookassay/hookassay/suites/scan/internal/language"
	"github.com/hookassay/hookassay/suites/scan/internal/syntax"
)

type scopeKind uint8

const (
	blockScope scopeKind = iota
	lambdaScope
	functionScope
	classScope
)

type scope struct {
	kind   scopeKind
	parent *scope
	names  map[string]*variable
	// class is the nearest class around the scope, or the scope itself.
	class *scope
	name  string
}

type variable struct {
	value value
	// owner is the run that made it. What other runs write may come in any order.
	owner *frame
	// declared is what its type says of it.
	declared value
}

// write is an assignment that a branch may or may not have made.
type write struct {
	variable *variable
	old      value
}

func (s *scope) child(kind scopeKind) *scope { return &scope{kind: kind, parent: s, class: s.class} }

func (s *scope) declare(name string, v *variable) *variable {
	if s.names == nil {
		s.names = map[string]*variable{}
	}
	s.names[name] = v
	return v
}

// member gives a class's field or method, and makes it if need be.
func (s *scope) member(name string) *variable {
	name = strings.TrimPrefix(name, "$")
	if v := s.names[name]; v != nil {
		return v
	}
	return s.declare(name, &variable{})
}

func (f *frame) lookup(name string) *variable {
	for s := f.scope; s != nil; s = s.parent {
		if v := s.names[name]; v != nil && (s.kind != classScope || f.Language.BareMembers || s == f.scope) {
			return v
		}
	}
	return nil
}

// assignable gives the variable that an assignment to a name writes.
func (f *frame) assignable(name string) *variable {
	if f.scope.kind == classScope {
		return f.scope.member(name)
	}
	if v := f.lookup(name); v != nil && f.Language.BlockScope {
		return v
	}
	for s := f.scope; s != nil; s = s.parent {
		if v := s.names[name]; v != nil {
			return v
		}
		if s.kind >= functionScope || s.kind == lambdaScope && !f.Language.BareCalls {
			break
		}
	}
	return f.home.declare(name, &variable{owner: f})
}

func (f *frame) set(target *variable, v value) {
	if target.owner != f {
		v = v.summed()
		joined := join(v, target.value)
		joined.constant = v.constant && !target.value.matters()
		f.unsettled = f.unsettled || joined.grade != target.value.grade || joined.size != target.value.size ||
			v.function != nil && target.value.function == nil
		target.value = joined
		return
	}
	f.writes = append(f.writes, write{target, target.value})
	target.value = v
}

// merge makes each assignment since a mark one that may not have happened.
func (f *frame) merge(mark int) {
	seen := map[*variable]bool{}
	kept := f.writes[:mark]
	for _, w := range f.writes[mark:] {
		if !seen[w.variable] {
			seen[w.variable] = true
			w.variable.value = join(w.variable.value, w.old)
			kept = append(kept, w)
		}
	}
	f.writes = kept
}

// bind gives a value to a variable, a field, an item or a pattern of them.
func (f *frame) bind(target *syntax.Node, v value, declaration *syntax.Node) {
	if target == nil {
		return
	}
	switch target.Kind {
	case syntax.Declare:
		f.bind(target.Left, v, target)
	case syntax.Name:
		f.bindName(target.Text, v, declaration)
	case syntax.List:
		f.bindPattern(target, v, declaration)
	case syntax.Member:
		v.constant = false
		if v.function != nil {
			f.defineMethod(target.Text, v.function, "")
		}
		if owner := f.eval(target.Left); owner.members != nil {
			f.set(owner.members.member(target.Text), v)
		} else if changed := owner.with(target.Text, v); changed.size > 0 {
			f.bind(target.Left, changed, nil)
		}
	case syntax.Index:
		owner := f.eval(target.Left)
		if key := target.Right; key.Is(syntax.Literal) && v.grade != piece {
			f.bind(target.Left, owner.with(key.Text, v), nil)
		} else if target.Text == ":" {
			f.bind(target.Left, join(owner, v), nil)
		} else if v.carries() {
			f.bind(target.Left, join(owner, collection(v)), nil)
		}
	}
}

func (f *frame) bindName(name string, v value, declaration *syntax.Node) {
	// A variable that starts as a literal may be filled in ways that are not followed.
	v.constant = v.constant && (declaration != nil && (declaration.Text == "const" || declaration.Text == "final" || f.binding) || name == strings.ToUpper(name))
	if v.function != nil && f.scope == f.module {
		f.define(name, v.function, "")
	}
	var target *variable
	switch {
	case declaration == nil || f.scope.kind == classScope || !f.Language.BlockScope && f.scope == f.home && !f.binding:
		target = f.assignable(name)
	case declaration.Text == "var" && !f.Language.TypeFirst && !f.Language.Tuples:
		target = f.home.declare(name, &variable{owner: f})
	default:
		target = f.scope.declare(name, &variable{owner: f})
	}
	if declaration != nil && declaration.Type != "" && declaration.Type != "var" {
		target.declared = f.instance(declaration.Type)
	}
	f.set(target, v)
}

func (f *frame) bindPattern(pattern *syntax.Node, v value, declaration *syntax.Node) {
	for i, item := range pattern.Items {
		switch {
		case item.Is(syntax.Pair):
			f.bind(item.Right, f.member(v, item.Text), declaration)
		case !v.placed() && f.Language.IndexFirst && i == 0:
			f.bind(item, v, declaration) // The rest are errors and flags.
		case !v.placed() && f.Language.IndexFirst:
			f.bind(item, value{}, declaration)
		default:
			f.bind(item, v.pick(strconv.Itoa(i)), declaration)
		}
	}
}

// instance gives what is known of any value of a type.
func (f *frame) instance(typeName string) value {
	if language.SignerTypes.MatchString(typeName) {
		return value{grade: signer}
	}
	return value{path: typeName + "()", members: f.classes[typeName]}
}

func (v *variable) read() value {
	out := join(v.value, v.declared)
	out.constant = v.value.constant
	return out
}
