package syntax

import (
	"slices"

	"github.com/hookassay/hookassay/suites/scan/internal/language"
)

var closers = map[string]string{"(": ")", "[": "]", "{": "}", hole: "}", "do": "end"}

// nest turns brackets into groups, and every language's blocks into groups in braces.
func (p *parser) nest(tokens []token) []token {
	open := []token{{}}
	shut := func() {
		inner := open[len(open)-1]
		open = open[:len(open)-1]
		outer := &open[len(open)-1]
		outer.inner = append(outer.inner, p.finish(inner)...)
	}
	for i, t := range tokens {
		top := &open[len(open)-1]
		keyword := p.Blocks == language.EndKeyword && t.kind == word && !isName(tokens, i)
		switch {
		case t.is("(", "[", "{", hole), keyword && opensBlock(tokens, i, top):
			if len(open) > deepest {
				p.tooDeep = true
				return nil
			}
			open = append(open, t)
		case t.is(")", "]", "}"), keyword && t.is("end"):
			// A bracket that closes nothing is dropped, and one that is missing is supplied.
			for depth := len(open) - 1; depth > 0; depth-- {
				if closer, ok := closers[open[depth].text]; closer == t.text || !ok && t.is("end") {
					for len(open) > depth {
						shut()
					}
					break
				}
			}
		default:
			top.inner = append(top.inner, t)
		}
	}
	for len(open) > 1 {
		shut()
	}
	if p.Blocks == language.Indentation {
		return p.indented(open[0].inner)
	}
	return p.withoutGenerics(open[0].inner)
}

// finish makes a group of an opener. The header of a block that ends in "end" comes out before it.
func (p *parser) finish(opener token) []token {
	body := opener
	body.kind, body.inner = group, p.withoutGenerics(opener.inner)
	if opener.kind != word {
		return []token{body}
	}
	body.text, body.first = "{", false
	if opener.is("do") {
		return []token{body}
	}
	inner, end := body.inner, 0
	for !opener.is("begin") && end < len(inner) && !inner[end].is(";", "then", "do") &&
		(!inner[end].first || end > 0 && continues(inner[end-1], inner[end])) {
		end++
	}
	body.inner, opener.inner = inner[end:], nil
	return slices.Concat([]token{opener}, inner[:end], []token{body})
}

// isName reports whether a keyword is used as a method, a symbol or a key.
func isName(tokens []token, i int) bool {
	return i > 0 && (tokens[i-1].is(".", "def") || tokens[i-1].is(":") && !tokens[i].spaced) ||
		i+1 < len(tokens) && tokens[i+1].is(":") && !tokens[i+1].spaced
}

// opensBlock reports whether a keyword will be matched by an "end".
func opensBlock(tokens []token, i int, within *token) bool {
	switch t := tokens[i]; t.text {
	case "class", "module", "begin", "case":
		return true
	case "def":
		return !isEndless(tokens[i:])
	case "do":
		return !within.is("while", "until", "for") || within.line != t.line
	case "if", "unless", "while", "until", "for":
		return t.first || i > 0 && tokens[i-1].kind == operator && !tokens[i-1].is(")", "]", "}")
	}
	return false
}

// isEndless recognises "def name(parameters) = value".
func isEndless(definition []token) bool {
	depth := 0
	for i, t := range definition[1:min(len(definition), lookahead)] {
		switch {
		case t.first && depth == 0, t.is(";"):
			return false
		case t.is("("):
			depth++
		case t.is(")"):
			depth--
		case t.is("=") && depth == 0:
			return t.spaced && (i == 1 || definition[i].is(")") || at(definition, i-1).is("."))
		}
	}
	return false
}

// indented puts braces round what is indented under a colon.
func (p *parser) indented(tokens []token) []token {
	if !p.descend(tokens) {
		return nil
	}
	defer p.ascend()
	var out []token
	for len(tokens) > 0 {
		head, end := tokens[0], 1
		for end < len(tokens) && !tokens[end].first {
			end++
		}
		colon := find(tokens[:end], ":")
		if colon < 0 || !head.is(p.ControlWords...) && !head.is("def", "class", "async", "case") {
			out, tokens = append(out, tokens[:end]...), tokens[end:]
			continue
		}
		for end < len(tokens) && (!tokens[end].first || tokens[end].indent > head.indent) {
			end++
		}
		body := token{kind: group, text: "{", line: head.line, inner: p.indented(tokens[colon+1 : end])}
		out, tokens = append(append(out, tokens[:colon]...), body), tokens[end:]
	}
	return out
}

// withoutGenerics drops type arguments, whose commas and brackets look like operators.
func (p *parser) withoutGenerics(tokens []token) []token {
	if !p.Generics {
		return tokens
	}
	out := tokens[:0]
	for i := 0; i < len(tokens); i++ {
		if size := typeArguments(tokens[i:]); size > 0 {
			i += size - 1
		} else {
			out = append(out, tokens[i])
		}
	}
	return out
}

func typeArguments(tokens []token) (size int) {
	if !tokens[0].is("<", "<>") || tokens[0].spaced {
		return 0
	}
	depth := 0
	for i, t := range tokens[:min(len(tokens), lookahead)] {
		switch {
		case t.is("<"):
			depth++
		case t.is(">", ">>", ">>>"):
			depth -= len(t.text)
		case t.is("?>"):
			depth--
		case t.kind == operator && !t.is(",", ".", "?", "|", "<>"), t.opens("("):
			return 0
		}
		if depth <= 0 {
			return i + 1
		}
	}
	return 0
}
