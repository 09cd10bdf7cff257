package database

import (
	"fmt"
	"regexp"
	"strings"
)

type tokenKind int

const (
	// plain is a word, a placeholder or one other character.
	plain tokenKind = iota
	// blank is space or a comment.
	blank
	// literal is a string in quotes.
	literal
	// opaque is a quoted name or a dollar-quoted body, where no parameter can go.
	opaque
)

type token struct {
	kind tokenKind
	text string
}

const (
	blanks        = `[\s\x{FEFF}]+|/\*.*?\*/`
	singleQuoted  = `'(?:[^']|'')*'`
	singleEscaped = `'(?:[^'\\]|''|\\.)*'`
	doubleQuoted  = `"(?:[^"]|"")*"`
	doubleEscaped = `"(?:[^"\\]|""|\\.)*"`
	backQuoted    = "`[^`]*`"
	dollarTag     = `\$(?:[\pL_][\pL\d_]*)?\$`
	plains        = `\{resource\}|\{seconds\}|[\pL\d_][\pL\d_$]*|[^'"]`
)

// lexers match one token, in the group of its kind: blank, literal, opaque, plain.
var lexers = map[Dialect]*regexp.Regexp{
	Postgres: newLexer(`--[^\n]*`, `[eE]`+singleEscaped+`|`+singleQuoted, doubleQuoted+`|`+dollarTag),
	MySQL:    newLexer(`(?:--[ \t]|#)[^\n]*|--\r?\n`, singleEscaped+`|`+doubleEscaped, backQuoted),
	SQLite:   newLexer(`--[^\n]*`, singleQuoted+`|`+doubleQuoted, backQuoted+`|\[[^\]]*\]`),
}

func newLexer(comments, literals, opaques string) *regexp.Regexp {
	return regexp.MustCompile(`(?s)^(?:(` + blanks + `|` + comments + `)|(` + literals + `)|(` + opaques + `)|(` + plains + `))`)
}

func tokenize(dialect Dialect, script string) ([]token, error) {
	var tokens []token
	for script != "" {
		match := lexers[dialect].FindStringSubmatch(script)
		if match == nil {
			return nil, unclosed(script)
		}
		next := token{plain, match[0]}
		for group, kind := range []tokenKind{blank, literal, opaque} {
			if match[group+1] != "" {
				next.kind = kind
			}
		}
		if tag := next.text; next.kind == opaque && tag[0] == '$' {
			body, _, closed := strings.Cut(script[len(tag):], tag)
			if !closed {
				return nil, unclosed(script)
			}
			next.text = tag + body + tag
		}
		tokens, script = append(tokens, next), script[len(next.text):]
	}
	return tokens, nil
}

func unclosed(rest string) error {
	return fmt.Errorf("the SQL has a quote that is never closed, at %.30q", rest)
}

// split cuts at semicolons, bar those in the body of a trigger or routine, and
// drops empty statements.
func split(tokens []token) [][]token {
	var (
		statements [][]token
		current    []token
		previous   string
		depth      int
	)
	for _, next := range tokens {
		if next.text == ";" && depth <= 0 {
			if current != nil {
				statements = append(statements, current)
			}
			current, depth = nil, 0
			continue
		}
		if next.kind != blank || current != nil {
			current = append(current, next)
		}
		if next.kind != blank && strings.EqualFold(current[0].text, "CREATE") {
			word := strings.ToUpper(next.text)
			depth += nesting(previous, word)
			previous = word
		}
	}
	if current != nil {
		statements = append(statements, current)
	}
	return statements
}

// nesting counts BEGIN and CASE against END. MySQL's END IF and the like close
// blocks that were not counted, so they give their END back.
func nesting(previous, word string) int {
	switch word {
	case "END":
		return -1
	case "BEGIN", "CASE":
		if previous != "END" {
			return 1
		}
	case "IF", "LOOP", "WHILE", "REPEAT":
		if previous == "END" {
			return 1
		}
	}
	return 0
}
