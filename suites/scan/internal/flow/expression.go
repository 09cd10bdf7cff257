package flow

import (
	"slices"
	"strconv"

	"github.com/hookassay/hookassay/suites/scan/internal/language"
	"github.com/hookassay/hookassay/suites/scan/internal/syntax"
)

func (f *frame) eval(n *syntax.Node) value {
	if n == nil || !f.step() {
		return value{}
	}
	switch n.Kind {
	case syntax.Literal:
		return value{constant: true}
	case syntax.Name, syntax.Member:
		return f.reference(n)
	case syntax.Index:
		return f.index(n)
	case syntax.Call:
		return f.call(n)
	case syntax.Operator:
		return f.operators(n)
	case syntax.Choice:
		return f.choice(n)
	case syntax.List:
		return f.list(n)
	case syntax.Pair:
		return f.eval(n.Right)
	case syntax.Assign:
		return f.assign(n)
	case syntax.Function:
		return value{function: f.enclose(n)}
	case syntax.Class:
		f.eval(n.Left)
		f.inClass(n, func() { f.statements(n.Right) })
	case syntax.Block:
		return f.within(func() value { return f.statements(n) })
	case syntax.If:
		return f.within(func() value { return f.branch(n) })
	case syntax.Loop:
		return f.within(func() value { return f.loop(n) })
	case syntax.Switch:
		return f.within(func() value { return f.choose(n) })
	case syntax.Each:
		f.each(n)
	case syntax.Collect:
		return f.collect(n)
	case syntax.Case:
		f.eval(n.Left)
		for _, label := range n.Items {
			f.compare(n.Line, f.subject, f.eval(label))
		}
	case syntax.Exit:
		f.exit(n)
	case syntax.Import:
		f.scope.declare(n.Text, &variable{value: value{path: n.Type, imported: true}, owner: f})
	}
	return value{}
}

func (f *frame) name(name string) value {
	if name == "this" {
		return value{path: name, members: f.scope.class}
	}
	if v := f.lookup(name); v != nil {
		out := v.read()
		if out.path == "" {
			out.path = name
		}
		return out
	}
	return value{path: name, members: f.classes[name], constant: slices.Contains(language.Nothings, name)}
}

// member gives a field or method, as far as it is known.
func (f *frame) member(owner value, name string) value {
	if name == "default" && owner.imported {
		return owner
	}
	out, known := owner.parts[name]
	if !known && owner.members != nil && owner.members.names[name] != nil {
		out = owner.members.names[name].read()
	}
	if out.path == "" {
		out.path, out.imported = extend(owner.path, "."+name), owner.imported
	}
	if out.members == nil && !owner.imported {
		out.members = f.classes[name]
	}
	out.constant = out.constant || name == "Empty" || name == "EMPTY"
	return out
}

// reference evaluates a name or member that has no brackets after it. It may still run code.
func (f *frame) reference(n *syntax.Node) value {
	c := f.callee(n)
	switch function := c.target.function; {
	case function != nil && function.node.Text != "" && len(function.node.Items) == 0 &&
		(f.Language.BareCalls || function.scope.kind == classScope):
		got := join(f.apply(function, nil), c.target)
		if got.carries() || f.Language.BareCalls {
			got.function = nil // It is a property, and no callback.
		}
		return got
	case n.Kind == syntax.Name || c.target.matters():
		return c.target
	case c.receiver.secret() && f.role(c.target.path) == language.Unsafe: // A method reference, as in anyMatch(expected::equals).
		f.report(n.Line)
		return value{}
	case f.Language.BareCalls && n.Text >= "a", c.receiver.grade >= signer && c.receiver.size == 0:
		return f.dispatch(c)
	}
	return c.target
}

func (f *frame) index(n *syntax.Node) value {
	owner, key := f.eval(n.Left), f.eval(n.Right)
	switch {
	case n.Right == nil:
		return owner
	case key.grade == piece: // A table of hex digits.
		return value{grade: piece}
	case n.Right.Is(syntax.Literal):
		return owner.pick(n.Right.Text)
	}
	return owner.item()
}

func (f *frame) choice(n *syntax.Node) value {
	patience := f.patience
	f.patience = branches
	f.eval(n.Left)
	f.patience = patience
	out := value{constant: true}
	for _, item := range n.Items {
		out = join(out, f.eval(item))
	}
	return out
}

func (f *frame) list(n *syntax.Node) value {
	kind := f.eval(n.Left)
	out := value{path: kind.path, members: kind.members, constant: n.Left == nil || len(n.Items) == 0}
	var items value
	for i, item := range n.Items {
		v := f.eval(item)
		out.constant = out.constant && v.constant
		if item.Is(syntax.Pair) {
			out = out.with(item.Text, v)
			if item.Right.Is(syntax.Function) && v.function != nil {
				f.defineMethod(item.Text, v.function, "")
			}
			if kind.members != nil && v.matters() {
				f.set(kind.members.member(item.Text), v)
			}
		} else {
			out, items = out.with(strconv.Itoa(i), v), join(items, v)
		}
	}
	// The type may be a constructor call, as in new HMACSHA256 { Key = key }.
	out.grade = max(collection(items).grade, kind.grade)
	if n.Left.Is(syntax.Name) && language.SignerTypes.MatchString(n.Left.Text) {
		out.grade = signer
		f.note(f.hmacs, n.Left.Line)
	}
	if items.size > 0 {
		out = out.with(anyItem, items)
	}
	return out
}

func (f *frame) operators(n *syntax.Node) value {
	out := f.eval(n.Items[0])
	if len(n.Items) == 1 {
		return value{}
	}
	for _, item := range n.Items[1:] {
		right := f.eval(item)
		if n.Text == "<<" && right.secret() && !f.Language.BlockScope { // Ruby appends with it.
			out = join(out, collection(right))
			f.bind(n.Items[0], out, nil)
		} else {
			out = f.operate(n.Text, n.Line, out, right)
		}
	}
	return out
}

func (f *frame) operate(op string, line int, a, b value) value {
	both := blend(a, b)
	switch op {
	case "==", "!=", "===", "!==", "<=>", "in":
		f.compare(line, a, b)
	case "||", "??", "or":
		return join(a, b)
	case "&&", "and":
		return b
	case "^", "-":
		if both.secret() && !a.constant && !b.constant {
			return value{grade: difference}
		}
		return both
	case "|", "+":
		if a.grade == difference || b.grade == difference {
			f.note(f.safe, line)
		} else if op == "+" && both.grade == piece {
			both.grade = digest
		}
		return both
	case "&", "<<", ">>", ">>>", "*", "/", "%":
		return both
	}
	if both.grade == difference {
		return value{grade: difference}
	}
	return value{}
}

// compare judges a comparison that stops at the first difference.
func (f *frame) compare(line int, a, b value) {
	if b.grade > a.grade {
		a, b = b, a
	}
	switch {
	case !a.secret() || b.constant:
	case b.secret():
		// No stranger can choose the bytes of either side: this is the double HMAC.
		f.note(f.safe, line)
	case a.grade > piece, f.looping && f.patience == stops:
		f.report(line)
	case f.looping && f.patience == accumulates:
		f.note(f.safe, line)
	}
}
