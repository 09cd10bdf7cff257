package syntax

import (
	"slices"
	"strings"

	"github.com/hookassay/hookassay/suites/scan/internal/language"
)

// precedence ranks the operators that stand between values, the loosest first.
var precedence = func() map[string]int {
	ranks := map[string]int{}
	for rank, level := range []string{
		"or and", "|| ??", "&&", "== != === !== <=> =~ in is instanceof", "< > <= >=", "|", "^", "&", ".. ...", "<< >> >>>", "+ -", "* / %",
	} {
		for op := range strings.FieldsSeq(level) {
			ranks[op] = rank + 1
		}
	}
	return ranks
}()

// tuple reads one expression, or several with commas between them.
func (p *parser) tuple(tokens []token) *Node {
	if find(tokens, ",") < 0 || find(tokens, "for") > 0 || at(tokens, 0).is("lambda") {
		return p.expression(tokens)
	}
	return &Node{Kind: List, Items: p.items(tokens)}
}

// items reads arguments or the contents of a collection.
func (p *parser) items(tokens []token) []*Node {
	if p.Blocks == language.Indentation && find(tokens, "for") > 0 {
		return []*Node{p.expression(tokens)}
	}
	var items []*Node
	for len(tokens) > 0 {
		end := 0
		if lambda := find(before(tokens, ","), "lambda"); lambda >= 0 && p.Blocks == language.Indentation {
			end = lambda + len(before(tokens[lambda:], ":"))
		}
		end += len(before(tokens[end:], ","))
		items = append(items, p.item(tokens[:end]))
		tokens = tokens[min(end+1, len(tokens)):]
	}
	return items
}

func (p *parser) item(tokens []token) *Node {
	if at(tokens, 0).is(":") && at(tokens, 2).is("=>") {
		tokens = tokens[1:]
	}
	key, mark := at(tokens, 0), at(tokens, 1)
	if (key.kind == word || key.kind == literal) && !key.is("lambda") &&
		(mark.is(":") || mark.is("=>") && p.Arrow != "=>" || mark.is("=") && p.Blocks == language.Indentation) {
		return &Node{Kind: Pair, Text: unquote(key.text), Right: p.expression(tokens[2:])}
	}
	return p.expression(tokens)
}

// record reads what braces hold, where a name or a method is its own key.
func (p *parser) record(braces token) *Node {
	n := &Node{Kind: List}
	if p.TypeFirst && find(braces.inner, ";") >= 0 || p.TypeFirst && last(braces.inner).opens("{") && findGroup(braces.inner, "(") > 0 {
		return &Node{Kind: Class, Right: p.block(braces.inner)}
	}
	if !p.BareMethods {
		n.Items = p.items(braces.inner)
		return n
	}
	for _, part := range split(braces.inner, ",") {
		var item *Node
		if !at(part, 1).is(":") {
			item = p.method(part)
		}
		if item == nil {
			item = p.item(part)
		}
		if item.Is(Function) && item.Text != "" || item.Is(Name) && !p.TypeFirst {
			item = &Node{Kind: Pair, Text: item.Text, Right: item}
		} else if item.Is(Assign) && item.Left.Is(Name) {
			item = &Node{Kind: Pair, Text: item.Left.Text, Right: item.Right}
		}
		n.Items = append(n.Items, item)
	}
	return n
}

func (p *parser) expression(tokens []token) *Node {
	if len(tokens) == 0 || !p.descend(tokens) {
		return nil
	}
	defer p.ascend()
	if len(tokens) == 1 {
		return p.operand(tokens)
	}
	tokens = p.withFunctionsParsed(tokens)
	if p.Blocks == language.Indentation {
		if n := p.pythonExpression(tokens); n != nil {
			return n
		}
	}
	if p.BareCalls && (p.isControl(tokens) || firstBareArgument(tokens) > 0) {
		return p.statement(tokens)
	}
	assign, arrow, question := find(tokens, assigners...), find(tokens, p.Arrow), findQuestion(tokens)
	leads := func(i int) bool {
		return i > 0 && !slices.ContainsFunc([]int{assign, arrow, question}, func(other int) bool { return other > 0 && other < i })
	}
	switch {
	case leads(assign):
		return p.assignment(tokens, assign, p.expression(tokens[assign+1:]))
	case leads(arrow):
		parameters := tokens[arrow-1 : arrow]
		if brackets := findGroup(tokens[:arrow], "("); brackets >= 0 {
			parameters = tokens[brackets].inner
		}
		return &Node{Kind: Function, Line: tokens[arrow].line, Items: p.parameters(parameters), Right: p.returning(tokens[arrow+1:])}
	case leads(question):
		rest := tokens[question+1:]
		yes := before(rest, ":")
		no := rest[min(len(yes)+1, len(rest)):]
		if len(yes) == 0 {
			yes = tokens[:question]
			return &Node{Kind: Choice, Items: []*Node{p.expression(yes), p.expression(no)}}
		}
		return &Node{Kind: Choice, Left: p.expression(tokens[:question]), Items: []*Node{p.expression(yes), p.expression(no)}}
	}
	return p.operators(tokens)
}

// findQuestion finds the "?" of a conditional, as opposed to that of a type.
func findQuestion(tokens []token) int {
	question := find(tokens, "?")
	if question < 0 || find(tokens[question:], ":") < 0 || !tokens[question].spaced && find(tokens[question:], "=") >= 0 {
		return -1
	}
	return question
}

// pythonExpression reads a lambda, a comprehension or a conditional, or gives nil.
func (p *parser) pythonExpression(tokens []token) *Node {
	if colon := find(tokens, ":"); tokens[0].is("lambda") && colon > 0 {
		return &Node{Kind: Function, Items: p.parameters(tokens[1:colon]), Right: p.returning(tokens[colon+1:])}
	}
	if start := find(tokens, "for"); start > 0 {
		n := &Node{Kind: Collect, Left: p.item(tokens[:start])}
		for _, clause := range split(tokens[start:], "for") {
			for i, part := range split(clause, "if") {
				if i == 0 {
					n.Items = append(n.Items, p.each(part))
				} else {
					n.Items = append(n.Items, p.expression(part))
				}
			}
		}
		return n
	}
	if start, other := find(tokens, "if"), find(tokens, "else"); start > 0 && other > start {
		return &Node{Kind: Choice, Left: p.expression(tokens[start+1 : other]), Items: []*Node{p.expression(tokens[:start]), p.expression(tokens[other+1:])}}
	}
	return nil
}

// rank is the precedence of the token at i if it stands between two values, or 0.
func rank(tokens []token, i int) int {
	t := tokens[i]
	if i == 0 || i == len(tokens)-1 || t.kind != operator && t.kind != word ||
		tokens[i-1].kind == operator && !tokens[i-1].is("++", "--", "!") {
		return 0
	}
	return precedence[t.text]
}

// operators splits at the loosest operator.
func (p *parser) operators(tokens []token) *Node {
	loosest := 0
	for i := range tokens {
		if r := rank(tokens, i); r > 0 && (loosest == 0 || r < loosest) {
			loosest = r
		}
	}
	if loosest == 0 {
		return p.operand(tokens)
	}
	var n *Node
	start, links := 0, 0
	for i := range len(tokens) + 1 {
		if i < len(tokens) && rank(tokens, i) != loosest {
			continue
		}
		value := p.operators(tokens[start:i])
		if start == 0 {
			n = value
		} else if op := tokens[start-1]; start > 1 && links > 0 && n.Text == op.text {
			n.Items = append(n.Items, value)
		} else {
			n = &Node{Kind: Operator, Line: op.line, Text: op.text, Items: []*Node{n, value}}
			links++
		}
		start = i + 1
	}
	p.tooDeep = p.tooDeep || links > deepest
	return n
}

// operand reads a value with its prefixes, members, calls and indexes. Where
// values stand side by side, as after a cast or "await", it may be any of them.
func (p *parser) operand(tokens []token) *Node {
	if len(tokens) == 0 {
		return nil
	}
	if head := tokens[0]; head.is("typeof", "!", "not") && p.descend(tokens) {
		defer p.ascend()
		return &Node{Kind: Operator, Line: head.line, Text: "!", Items: []*Node{p.operand(tokens[1:])}}
	}
	var values []*Node
	for len(tokens) > 0 && !tokens[0].is("as", "satisfies") {
		switch head := tokens[0]; {
		case head.is(":") && at(tokens, 1).kind == word && !tokens[1].spaced && p.BareCalls:
			values, tokens = append(values, &Node{Kind: Literal, Text: tokens[1].text}), tokens[2:]
		case head.is("->") && p.BareCalls && last(tokens).opens("{"):
			lambda := p.rubyBlock(last(tokens))
			lambda.Items = p.parameters(tokens[1].innerIf("("))
			return lambda
		case head.kind == operator, len(tokens) > 1 && head.is("await", "yield", "new", "async", "not") && !tokens[1].is("."),
			head.opens("[") && at(tokens, 1).kind == word && !tokens[1].spaced, // The brackets of a type, as in []byte.
			head.opens("(") && at(tokens, 1).kind == word && p.TypeFirst:       // A cast.
			tokens = tokens[1:]
		default:
			var value *Node
			value, tokens = p.chain(tokens)
			values = append(values, value)
		}
	}
	if len(values) == 1 {
		return values[0]
	}
	return &Node{Kind: Choice, Items: values}
}

func (t token) innerIf(bracket string) []token {
	if t.opens(bracket) {
		return t.inner
	}
	return nil
}

func (p *parser) chain(tokens []token) (*Node, []token) {
	n, tokens := p.atom(tokens)
	for links := 0; len(tokens) > 0; links++ {
		t := tokens[0]
		switch {
		case links > deepest:
			p.tooDeep = true
			return nil, nil
		case t.is(".") && at(tokens, 1).kind == word:
			tokens = tokens[1:]
			n = &Node{Kind: Member, Line: tokens[0].line, Left: n, Text: strings.TrimPrefix(tokens[0].text, "$")}
		case t.is(".", "!", "?"):
		case t.opens("("):
			n = &Node{Kind: Call, Line: t.line, Left: n, Items: p.items(t.inner)}
		case t.opens("[") && find(t.inner, ":", "..", "...", ",") >= 0:
			n = &Node{Kind: Index, Left: n, Text: ":"}
		case t.opens("["):
			n = &Node{Kind: Index, Left: n, Right: p.expression(t.inner)}
		case t.opens("{") && p.BareCalls:
			if !n.Is(Call) {
				n = &Node{Kind: Call, Line: t.line, Left: n}
			}
			n.Items = append(n.Items, p.rubyBlock(t))
		case t.opens("{"):
			record := p.record(t)
			record.Left, n = n, record
		default:
			return n, tokens
		}
		tokens = tokens[1:]
	}
	return n, nil
}

func (p *parser) atom(tokens []token) (*Node, []token) {
	t, rest := tokens[0], tokens[1:]
	switch {
	case t.kind == parsed:
		return t.node, rest
	case t.kind == literal, t.opens(hole):
		return p.text(tokens)
	case t.opens("(") && !p.Tuples && at(t.inner, 0).text == "0" && at(t.inner, 1).is(",") && at(rest, 0).opens("("):
		return p.expression(t.inner[2:]), rest // Compilers call an import as (0, module.name)(…).
	case t.opens("("):
		return p.tuple(t.inner), rest
	case t.opens("{"):
		return p.record(t), rest
	case t.opens("["):
		items := p.items(t.inner)
		if len(items) == 1 && items[0].Is(Collect) {
			return items[0], rest
		}
		return &Node{Kind: List, Items: items}, rest
	case strings.HasPrefix(t.text, "@") && p.BareCalls:
		return &Node{Kind: Member, Line: t.line, Left: &Node{Kind: Name, Text: "this"}, Text: strings.TrimLeft(t.text, "@")}, rest
	case t.is("static") && at(rest, 0).is("."):
		return &Node{Kind: Name, Text: "this"}, rest
	}
	return &Node{Kind: Name, Line: t.line, Text: strings.TrimPrefix(t.text, "@")}, rest
}

// text reads a literal, or a string with code in it as a concatenation.
func (p *parser) text(tokens []token) (*Node, []token) {
	n := &Node{Kind: Literal, Text: unquote(tokens[0].text)}
	for ; len(tokens) > 0 && (tokens[0].kind == literal || tokens[0].opens(hole)); tokens = tokens[1:] {
		if tokens[0].opens(hole) {
			if n.Kind == Literal {
				n = &Node{Kind: Operator, Text: "+", Items: []*Node{n}}
			}
			n.Items = append(n.Items, p.expression(before(tokens[0].inner, ",")))
		}
	}
	return n, tokens
}
