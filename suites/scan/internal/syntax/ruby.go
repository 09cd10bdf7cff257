package syntax

import "slices"

var rubyKeywords = []string{
	"if", "unless", "while", "until", "rescue", "and", "or", "not", "in", "then", "do", "else", "elsif", "when",
	"return", "case", "for", "def", "class", "module", "begin", "yield", "raise",
}

// rubyStatement reads the labels inside a block that ends in "end", trailing
// conditions and calls without brackets. It gives nil for any other statement.
func (p *parser) rubyStatement(tokens []token) *Node {
	head, rest := tokens[0], before(tokens[1:], "then")
	switch {
	case head.is("when"):
		return &Node{Kind: Case, Line: head.line, Items: p.items(rest)}
	case head.is("elsif", "else", "rescue", "ensure", "in"):
		return &Node{Kind: Case, Line: head.line, Left: p.tuple(p.withCallBrackets(rest))}
	case head.is("then"):
		return &Node{Kind: Block}
	}
	for i := len(tokens) - 1; i > 0; i-- {
		if t := tokens[i]; t.is("if", "unless", "while", "until", "rescue") && tokens[i-1].kind != operator && !isName(tokens, i) {
			return &Node{Kind: If, Line: t.line, Left: p.statement(tokens[i+1:]), Right: p.statement(tokens[:i])}
		}
	}
	if find(tokens, "def", "class", "module") >= 0 || p.isControl(tokens) {
		return nil
	}
	if bracketed := p.withCallBrackets(tokens); firstBareArgument(tokens) > 0 {
		return p.statement(bracketed)
	}
	return nil
}

// withCallBrackets turns "name a, b" into "name(a, b)".
func (p *parser) withCallBrackets(tokens []token) []token {
	start := firstBareArgument(tokens)
	if !p.BareCalls || start < 0 {
		return tokens
	}
	end := start + len(before(tokens[start:], "and", "or"))
	if tokens[end-1].opens("{") && !tokens[end-2].is(",", ":", "=>") {
		end--
	}
	arguments := token{kind: group, text: "(", line: tokens[start].line, inner: tokens[start:end]}
	return slices.Concat(tokens[:start], []token{arguments}, tokens[end:])
}

func firstBareArgument(tokens []token) int {
	for i := 1; i < len(tokens); i++ {
		callee, t := tokens[i-1], tokens[i]
		if callee.kind == word && !callee.is(rubyKeywords...) && t.spaced && (t.kind == literal || t.kind == word && !t.is(rubyKeywords...)) {
			return i
		}
	}
	return -1
}

// rubyBlock reads "{ |parameters| body }".
func (p *parser) rubyBlock(block token) *Node {
	n, body := &Node{Kind: Function, Line: block.line}, block.inner
	if at(body, 0).is("|") {
		if end := find(body[1:], "|"); end >= 0 {
			n.Items, body = p.parameters(body[1:1+end]), body[end+2:]
		}
	} else {
		n.Items = []*Node{{Kind: Declare, Left: &Node{Kind: Name, Text: "_1"}}}
	}
	n.Right = p.block(body)
	return n
}
