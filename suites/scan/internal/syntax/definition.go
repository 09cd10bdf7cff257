package syntax

import (
	"slices"
	"strings"
)

var modifiers = []string{
	"const", "let", "var", "export", "declare", "static", "public", "private", "protected", "internal", "readonly",
	"final", "async", "override", "ref", "out", "...", "*", "&",
}

// definition reads a class or a named function, or gives nil.
func (p *parser) definition(tokens []token) *Node {
	head := before(tokens, "=", ":=")
	if keyword := find(head, "class", "module", "interface", "trait", "enum", "record", "struct", "namespace"); keyword >= 0 &&
		last(tokens).opens("{") && (at(tokens, keyword+1).kind == word || tokens[keyword].is("class")) {
		n := &Node{Kind: Class, Right: p.block(last(tokens).inner)}
		for i := keyword + 1; at(tokens, i).kind == word; i += 2 {
			if n.Text = tokens[i].text; !at(tokens, i+1).is(".") {
				break
			}
		}
		return n
	}
	if keyword := find(head, p.FunctionWords...); keyword >= 0 {
		return p.namedFunction(tokens[keyword+1:])
	}
	if p.BareMethods {
		return p.method(tokens)
	}
	return nil
}

// namedFunction reads what follows a keyword such as "def".
func (p *parser) namedFunction(tokens []token) *Node {
	n := &Node{Kind: Function}
	if p.FolderScope && at(tokens, 0).opens("(") && at(tokens, 1).kind == word && at(tokens, 2).opens("(") {
		n.Left, tokens = p.parameter(tokens[0].inner), tokens[1:]
	}
	for at(tokens, 0).is("*", "&", ".") || at(tokens, 1).is(".") {
		tokens = tokens[1:]
	}
	if at(tokens, 0).kind != word {
		return nil
	}
	n.Text, n.Line, tokens = tokens[0].text, tokens[0].line, tokens[1:]
	switch equals := find(tokens, "="); {
	case last(tokens).opens("{"):
		n.Right, tokens = p.block(last(tokens).inner), tokens[:len(tokens)-1]
	case equals >= 0:
		n.Right, tokens = p.statement(tokens[equals+1:]), tokens[:equals]
	}
	if brackets := findGroup(tokens, "("); brackets >= 0 {
		if results := at(tokens, brackets+1); p.FolderScope && results.opens("(") && namesResults(results.inner) {
			n.Results = p.parameters(results.inner)
		}
		tokens = tokens[brackets].inner
	}
	n.Items = p.parameters(tokens)
	return n
}

// namesResults tells "(digest string)" from a list of types.
func namesResults(results []token) bool {
	parts := split(results, ",")
	return len(parts) > 0 && at(parts[len(parts)-1], 1).spaced
}

// method reads "modifiers name(parameters) anything { body }", and the same with an arrow.
func (p *parser) method(tokens []token) *Node {
	head := before(tokens, "=", p.Arrow)
	arrow := p.TypeFirst && at(tokens, len(head)).is("=>")
	if !arrow && (len(head) < len(tokens) || !last(tokens).opens("{")) {
		return nil
	}
	for i := 1; i < len(head); i++ {
		name := head[i-1]
		if name.is("new") {
			return nil
		}
		if !head[i].opens("(") || name.kind != word || strings.HasPrefix(name.text, "@") || name.is(modifiers...) {
			continue
		}
		n := &Node{Kind: Function, Line: name.line, Text: name.text, Items: p.parameters(head[i].inner)}
		if arrow {
			n.Right = p.returning(tokens[len(head)+1:])
		} else {
			n.Right = p.block(last(tokens).inner)
		}
		return n
	}
	if arrow && len(head) > 1 { // A computed property.
		return &Node{Kind: Function, Text: last(head).text, Right: p.returning(tokens[len(head)+1:])}
	}
	return nil
}

// returning reads the body of a lambda.
func (p *parser) returning(body []token) *Node {
	if len(body) == 1 && body[0].opens("{") && p.Arrow != "" {
		return p.block(body[0].inner)
	}
	return &Node{Kind: Exit, Text: "return", Right: p.expression(body)}
}

// withFunctionsParsed makes one token of each function that starts with a
// keyword, so that the operators in its signature split nothing.
func (p *parser) withFunctionsParsed(tokens []token) []token {
	start := find(tokens, p.FunctionWords...)
	if start < 0 {
		return tokens
	}
	rest := tokens[start:]
	brackets := findGroup(rest[:min(len(rest), 4)], "(")
	if brackets < 0 {
		return tokens
	}
	n := &Node{Kind: Function, Line: rest[0].line}
	end := findGroup(rest, "{")
	if arrow := find(rest, "=>"); rest[0].is("fn") && arrow > 0 {
		n.Right, end = p.returning(rest[arrow+1:]), len(rest)-1
	} else if end > brackets {
		for at(rest, end+1).opens("{") {
			end++
		}
		n.Right = p.block(rest[end].inner)
	} else {
		return tokens
	}
	n.Items = p.parameters(rest[brackets].inner)
	return slices.Concat(tokens[:start], []token{{kind: parsed, node: n}}, rest[end+1:])
}

func (p *parser) parameters(tokens []token) []*Node {
	var list []*Node
	for _, part := range split(tokens, ",") {
		if !part[0].is("this") || p.TypeFirst {
			list = append(list, p.parameter(before(part, "=")))
		}
	}
	return list
}

func (p *parser) parameter(tokens []token) *Node {
	n := &Node{Kind: Declare}
	for at(tokens, 0).is(modifiers...) && len(tokens) > 1 && !tokens[1].is(":") || strings.HasPrefix(at(tokens, 0).text, "@") {
		if tokens[0].is("var", "const", "final") {
			n.Text = tokens[0].text
		}
		if tokens = tokens[1:]; at(tokens, 0).opens("(") && !tokens[0].spaced {
			tokens = tokens[1:]
		}
	}
	if len(tokens) == 0 {
		return n
	}
	name, kind := tokens[0], tokens[1:]
	if p.TypeFirst {
		name, kind = last(tokens), tokens[:len(tokens)-1]
	}
	for _, t := range before(kind, "|") {
		if t.kind == word && !t.is(modifiers...) {
			n.Type = t.text
		}
	}
	if name.kind == group {
		n.Left = p.pattern(name.inner, name.opens("{"))
	} else {
		n.Left = &Node{Kind: Name, Text: name.text}
	}
	return n
}

// target reads the left side of an assignment.
func (p *parser) target(tokens []token) *Node {
	if len(tokens) == 0 || !p.descend(tokens) {
		return nil
	}
	defer p.ascend()
	head, end := tokens[0], last(tokens)
	declared := p.BlockScope && len(tokens) > 1 && head.is(modifiers...) && head.kind == word && tokens[1].spaced
	switch {
	case find(tokens, ",") > 0 && declared:
		return &Node{Kind: Declare, Left: p.pattern(tokens[1:], false)}
	case find(tokens, ",") > 0:
		return p.pattern(tokens, false)
	case len(tokens) == 1 && head.kind == group, len(tokens) == 2 && head.is("list") && end.opens("("):
		return p.pattern(end.inner, end.opens("{"))
	case declared, p.TypeFirst && len(tokens) > 1 && end.kind == word && !tokens[len(tokens)-2].is("."):
		return p.parameter(tokens)
	}
	return p.operand(before(tokens, ":"))
}

// pattern reads the names that a value is taken apart into, by key or by place.
func (p *parser) pattern(tokens []token, keyed bool) *Node {
	n := &Node{Kind: List}
	for _, part := range split(tokens, ",") {
		part = before(part, "=")
		cut := find(part, ":", "=>")
		switch {
		case cut > 0:
			n.Items = append(n.Items, &Node{Kind: Pair, Text: unquote(part[cut-1].text), Right: p.target(part[cut+1:])})
		case keyed:
			n.Items = append(n.Items, &Node{Kind: Pair, Text: last(part).text, Right: p.target(part)})
		case p.FolderScope && len(part) > 1 && part[1].spaced:
			n.Items = append(n.Items, p.parameter(part))
		default:
			n.Items = append(n.Items, p.target(part))
		}
	}
	return n
}
