package syntax

import (
	"slices"

	"github.com/hookassay/hookassay/suites/scan/internal/language"
)

func (p *parser) block(tokens []token) *Node {
	block := &Node{Kind: Block}
	for len(tokens) > 0 {
		end := p.statementEnd(tokens)
		if statement := p.statement(tokens[:end]); statement != nil {
			statement.Start = tokens[0].line
			block.Items = append(block.Items, statement)
		}
		if tokens = tokens[end:]; at(tokens, 0).is(";") {
			tokens = tokens[1:]
		}
	}
	return block
}

func (p *parser) statementEnd(tokens []token) int {
	head := tokens[0]
	control := head.is(p.ControlWords...)
	braced := p.Blocks == language.Braces
	for i, t := range tokens {
		previous := at(tokens, i-1)
		switch {
		case t.is(";"):
			if !control || !p.BareHeaders || !braced || previous.opens("{") && previous.spaced {
				return i
			}
		case i == 0:
		case braced && head.is("case", "default") && previous.is(":", "->"),
			braced && previous.opens("{") && (t.is("else") || !p.BareHeaders && startsAfresh(t)),
			p.Blocks == language.EndKeyword && (t.is("else", "when") || previous.is("then", "else")):
			return i
		case !t.first || p.Semicolons:
		case p.Blocks == language.Indentation:
			return i
		case !p.BareHeaders && (t.opens("{") || t.is(":") || control && (previous.is("else") || previous.opens("(") && i <= 3)):
		case !continues(previous, t):
			return i
		}
	}
	return len(tokens)
}

// startsAfresh reports whether a token that follows a closing brace begins a statement.
func startsAfresh(t token) bool {
	return t.kind == word && !t.is("from", "as", "satisfies") || t.first && t.kind == group && !t.opens("{")
}

// continues reports whether a statement goes on over the line break between two tokens.
func continues(previous, next token) bool {
	return previous.kind == operator && !previous.is("++", "--", ";") || previous.is("and", "or") ||
		next.is(".", "?", "&&", "||", "??", "+", "==", "===", "!=", "!==", "=", "=>")
}

func (p *parser) statement(tokens []token) *Node {
	if len(tokens) == 0 || !p.descend(tokens) {
		return nil
	}
	defer p.ascend()
	head, rest := tokens[0], tokens[1:]
	if p.Blocks == language.EndKeyword {
		if n := p.rubyStatement(tokens); n != nil {
			return n
		}
	}
	switch {
	case head.is("async", "await") && at(rest, 0).is("for", "foreach", "with", "using"):
		return p.statement(rest)
	case p.isControl(tokens):
		return p.control(tokens)
	case head.is("case", "default") && last(tokens).is(":", "->"):
		return &Node{Kind: Case, Line: head.line, Items: p.items(tokens[1 : len(tokens)-1])}
	case head.is("case") && last(rest).opens("{"):
		label := &Node{Kind: Case, Line: head.line, Items: p.items(rest[:len(rest)-1])}
		return &Node{Kind: If, Left: label, Right: p.block(last(rest).inner)}
	case head.is("return", "yield", "throw", "raise", "break", "goto"):
		return &Node{Kind: Exit, Line: head.line, Text: head.text, Right: p.tuple(rest)}
	case head.is(p.ImportWords...) && (p.BareHeaders || !at(rest, 0).opens("(")):
		return p.imports(tokens)
	case head.opens("{") && len(rest) == 0 && !p.BareCalls:
		return p.block(head.inner)
	case head.is("var", "const") && len(rest) == 1 && rest[0].opens("("):
		return p.declarations(head, rest[0].inner)
	}
	if n := p.definition(tokens); n != nil {
		return n
	}
	return p.assignments(tokens)
}

func (p *parser) isControl(tokens []token) bool {
	return tokens[0].is(p.ControlWords...) && (!p.BareHeaders || last(tokens).opens("{"))
}

func (p *parser) control(tokens []token) *Node {
	head, rest := tokens[0], tokens[1:]
	if head.is("else") && at(rest, 0).is("if") {
		return p.statement(rest)
	}
	if at(rest, 0).is("await") && !p.BareHeaders {
		rest = rest[1:]
	}
	var header []token
	switch {
	case p.BareHeaders:
		header, rest = rest[:len(rest)-1], rest[len(rest)-1:]
	case at(rest, 0).opens("(") && !head.is("else"):
		header, rest = rest[0].inner, rest[1:]
	case head.is("using"):
		return p.assignments(rest)
	}
	n := &Node{Kind: If, Line: head.line, Text: head.text, Left: p.header(head, header)}
	if len(rest) == 1 && rest[0].opens("{") {
		n.Right = p.block(rest[0].inner)
	} else {
		n.Right = p.statement(rest)
	}
	switch {
	case head.is("for", "foreach", "while", "until", "do"):
		n.Kind = Loop
	case head.is("switch", "match", "case"):
		n.Kind = Switch
	}
	return n
}

func (p *parser) header(keyword token, tokens []token) *Node {
	if keyword.is("for", "foreach") && find(tokens, ";") < 0 {
		if each := p.each(tokens); each != nil {
			return each
		}
	}
	header := &Node{Kind: Block}
	for _, part := range split(tokens, ";") {
		if keyword.is("for", "using", "try") {
			header.Items = append(header.Items, p.assignments(part))
		} else if assign := find(part, ":=", "="); assign >= 0 && p.BlockScope && p.Tuples {
			header.Items = append(header.Items, p.assignments(part))
		} else {
			header.Items = append(header.Items, p.tuple(p.withCallBrackets(part)))
		}
	}
	return header
}

// each reads the header of a loop over a collection.
func (p *parser) each(tokens []token) *Node {
	cut := find(tokens, "range", "of", "in", "as")
	if cut < 0 {
		cut = find(tokens, ":")
	}
	if cut < 1 {
		return nil
	}
	targets, items := tokens[:cut], tokens[cut+1:]
	switch {
	case tokens[cut].is("as"):
		targets, items = items[find(items, "=>")+1:], targets
	case tokens[cut].is("range"):
		targets = targets[:cut-1]
	}
	return &Node{Kind: Each, Left: &Node{Kind: Declare, Left: p.target(targets)}, Right: p.tuple(items)}
}

// declarations reads a bracketed run of variables.
func (p *parser) declarations(keyword token, tokens []token) *Node {
	var flat []token
	for _, t := range tokens {
		if t.first {
			keyword.line, keyword.first = t.line, true
			flat, t.first = append(flat, keyword), false
		}
		flat = append(flat, t)
	}
	return &Node{Kind: Choice, Items: p.block(flat).Items}
}

var assigners = []string{"=", ":=", "+=", "-=", "*=", "|=", "&=", "^=", "||=", "&&=", "??="}

// assignments reads a statement that has no keyword of its own.
func (p *parser) assignments(tokens []token) *Node {
	if p.Tuples {
		cut := find(tokens, assigners...)
		if cut < 0 || find(tokens[:cut], "lambda") >= 0 {
			return p.declarationOr(tokens)
		}
		return p.assignment(tokens, cut, p.statementValue(tokens[cut+1:]))
	}
	all := &Node{Kind: Choice}
	for i, part := range split(tokens, ",") {
		if i > 0 && tokens[0].is("const", "let", "var") {
			part = slices.Concat(tokens[:1], part)
		}
		all.Items = append(all.Items, p.declarationOr(part))
	}
	if len(all.Items) == 1 {
		return all.Items[0]
	}
	return all
}

func (p *parser) statementValue(tokens []token) *Node {
	if len(tokens) > 0 && (p.isControl(tokens) || find(tokens, "=") > 0) {
		return p.statement(tokens)
	}
	return p.tuple(tokens)
}

// declarationOr reads a variable that is declared without a value, or else an expression.
func (p *parser) declarationOr(tokens []token) *Node {
	bare := len(tokens) > 1 && find(tokens, assigners...) < 0
	typed := bare && p.TypeFirst && p.BlockScope && last(tokens).kind == word && findGroup(tokens, "(") < 0
	if typed || bare && p.BlockScope && tokens[0].is("var", "let") {
		return &Node{Kind: Assign, Text: "=", Left: p.target(tokens)}
	}
	return p.tuple(tokens)
}

func (p *parser) assignment(tokens []token, cut int, value *Node) *Node {
	n := &Node{Kind: Assign, Line: tokens[cut].line, Text: tokens[cut].text, Left: p.target(tokens[:cut]), Right: value}
	if n.Text == ":=" {
		n.Text, n.Left = "=", &Node{Kind: Declare, Left: n.Left}
	}
	return n
}
