package flow

import (
	"slices"
	"strings"

	"github.com/hookassay/hookassay/suites/scan/internal/language"
	"github.com/hookassay/hookassay/suites/scan/internal/syntax"
)

// deepestCall bounds how many calls a value is followed through.
const deepestCall = 24

// closure is a function with the scope that it was defined in.
type closure struct {
	id    int
	node  *syntax.Node
	scope *scope
	unit  *unit
	// results remembers a result for each kind of arguments.
	results map[string]value
	// round is the one that the results are from.
	round   int
	running bool
}

// argument is a value and, if it is passed by keyword, its name.
type argument struct {
	value
	name string
}

// invocation is a call whose parts have been evaluated.
type invocation struct {
	// node names the callee, and written holds the arguments as the source has them.
	node             *syntax.Node
	written          []*syntax.Node
	line             int
	receiver, target value
	arguments        []argument
}

func (c invocation) values() []value {
	var values []value
	for _, a := range c.arguments {
		values = append(values, a.value)
	}
	return values
}

func (c invocation) method() string {
	if c.node.Is(syntax.Member) {
		return c.node.Text
	}
	return ""
}

func (f *frame) enclose(n *syntax.Node) *closure {
	f.closures++
	c := &closure{id: f.closures, node: n, scope: f.scope, unit: f.unit}
	f.made = append(f.made, c)
	return c
}

func (f *frame) callee(n *syntax.Node) invocation {
	c := invocation{node: n}
	switch {
	case n.Is(syntax.Member):
		c.receiver = f.eval(n.Left)
		c.target, c.line = f.member(c.receiver, n.Text), n.Line
	case n.Is(syntax.Name):
		c.target, c.line = f.name(n.Text), n.Line
	default:
		c.target = f.eval(n)
	}
	return c
}

func (f *frame) call(n *syntax.Node) value {
	c := f.callee(n.Left)
	c.written, c.line = n.Items, max(c.line, n.Line)
	for _, item := range n.Items {
		a := argument{value: f.eval(item)}
		if item.Is(syntax.Pair) {
			a.name = item.Text
		}
		c.arguments = append(c.arguments, a)
	}
	return f.dispatch(c)
}

func (f *frame) dispatch(c invocation) value {
	if c.node.Is(syntax.Name) && strings.HasPrefix(c.node.Text, "_") {
		// Compilers paste these helpers into each file, and their names say more than their code.
		if role := f.role(c.node.Text); role == language.Continues || role == language.Loads {
			return f.library(c)
		}
	}
	if c.target.function != nil {
		return f.apply(c.target.function, c.arguments)
	}
	if class := c.class(); class != nil {
		for _, name := range []string{"constructor", "__init__", "initialize", "__construct", class.name} {
			if v := class.names[name]; v != nil && v.value.function != nil {
				f.apply(v.value.function, c.arguments)
			}
		}
		return value{path: class.name + "()", members: class}
	}
	for _, verifier := range f.Verifiers {
		if verifier.Is(c.target.path) {
			f.sdks[verifier.SDK] = true
			return value{}
		}
	}
	if c.receiver.grade < signer {
		if function := f.resolve(c); function != nil {
			return f.apply(function, c.arguments)
		}
	}
	result := f.library(c)
	if !result.matters() && result.path == "" {
		result.path, result.imported = extend(c.target.path, "()"), c.target.imported
	}
	return result
}

// class gives the file's own class that a call constructs, or nil.
func (c invocation) class() *scope {
	if c.method() == "new" {
		return c.receiver.members
	}
	return c.target.members
}

// apply runs a function once for each kind of arguments.
func (f *frame) apply(c *closure, arguments []argument) value {
	return f.remembered(c, arguments, false)
}

func (f *frame) remembered(c *closure, arguments []argument, looping bool) value {
	var key strings.Builder
	for _, a := range arguments {
		key.WriteString(a.name)
		a.describe(&key)
	}
	if c.round != f.round {
		c.results, c.round = nil, f.round
	}
	if result, ok := c.results[key.String()]; ok {
		return result
	}
	result := c.run(arguments, looping)
	if c.results == nil {
		c.results = map[string]value{}
	}
	c.results[key.String()] = result
	return result
}

func (c *closure) run(arguments []argument, looping bool) value {
	u := c.unit
	if c.running || u.depth >= deepestCall {
		return value{}
	}
	c.running = true
	u.depth++
	defer func() { c.running = false; u.depth-- }()

	kind := functionScope
	if c.node.Text == "" {
		kind = lambdaScope
	}
	f := &frame{unit: u, scope: c.scope.child(kind), looping: looping, results: c.node.Results, binding: true}
	f.home = f.scope
	f.bind(c.node.Left, value{}, nil)
	for _, result := range c.node.Results {
		f.bind(result, value{}, nil)
	}
	for i, parameter := range c.node.Items {
		f.bind(parameter, argumentFor(parameter, i, arguments), nil)
	}
	f.binding = false
	if final := f.statements(c.node.Right); f.Language.BareCalls {
		f.result = join(f.result, final)
	}
	f.runMade()
	return f.result
}

// runMade runs each function as a stranger would call it, now that the variables around it are set.
func (f *frame) runMade() {
	for _, c := range f.made {
		if c.node.Text != "" || c.results == nil {
			delete(c.results, "") // An earlier call may have come before they were set.
			f.apply(c, nil)
		}
	}
}

func argumentFor(parameter *syntax.Node, place int, arguments []argument) value {
	if name := parameter.Left; name.Is(syntax.Name) {
		if at := slices.IndexFunc(arguments, func(a argument) bool { return a.name == strings.TrimPrefix(name.Text, "$") }); at >= 0 {
			return arguments[at].value
		}
	}
	if place < len(arguments) && arguments[place].name == "" {
		return arguments[place].value
	}
	return value{}
}

// callBack runs the functions that are passed to a library, on the items of its other inputs.
func (f *frame) callBack(c invocation, role language.Role) (result value, called bool) {
	input := c.receiver
	for _, a := range c.arguments {
		if a.function == nil {
			input = join(input, a.value)
		}
	}
	for _, a := range c.arguments {
		if a.function == nil {
			continue
		}
		item := input.item()
		arguments := []argument{{value: item}}
		switch {
		case role == language.Continues:
			return f.apply(a.function, []argument{{value: input}}), true
		case role == language.Folds:
			return f.remembered(a.function, []argument{{}, {value: item}}, true).summed(), true
		case role == language.Zips:
			item = c.zipped().item()
			fallthrough
		case item.placed() && f.Language.BareCalls && len(a.function.node.Items) > 1:
			arguments = []argument{{value: item.pick("0")}, {value: item.pick("1")}}
		}
		result, called = join(result, collection(f.remembered(a.function, arguments, true))), true
	}
	return result, called
}
