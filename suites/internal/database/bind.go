package database

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/hookassay/hookassay/suites/internal/placeholder"
)

// boundStatement is SQL whose placeholders have become parameters.
type boundStatement struct {
	text         string
	arguments    []any
	usesResource bool
}

var (
	placeholders = regexp.MustCompile(`\{resource\}|\{seconds\}`)
	// takesAnyType names the PostgreSQL functions that cannot tell a parameter's type.
	takesAnyType = regexp.MustCompile(`(?i)^(concat|concat_ws|format|jsonb?_build_(object|array)|to_jsonb?)$`)
	// literalType names the types that PostgreSQL's users write before a literal.
	literalType = regexp.MustCompile(`(?i)^(interval|uuid|jsonb?|text|bigint)$`)
)

// bind splits a script into statements, and makes each placeholder a parameter of its own.
func bind(dialect Dialect, script string, v Values) ([]boundStatement, error) {
	tokens, err := tokenize(dialect, script)
	if err != nil {
		return nil, err
	}
	var statements []boundStatement
	for _, statement := range split(tokens) {
		b := binder{dialect: dialect, values: v}
		for _, next := range statement {
			if err := b.add(next); err != nil {
				return nil, err
			}
		}
		b.bound.text = strings.TrimSpace(strings.Join(b.parts, ""))
		statements = append(statements, b.bound)
	}
	return statements, nil
}

// binder rewrites one statement.
type binder struct {
	dialect Dialect
	values  Values
	bound   boundStatement
	parts   []string
	// previous is the last part that is not blank, and previousAt its place.
	previous   string
	previousAt int
	// calls holds the word before each open parenthesis.
	calls []string
}

func (b *binder) add(next token) error {
	text := next.text
	switch {
	case next.kind == blank:
		b.parts = append(b.parts, text)
		return nil
	case text == "(":
		b.calls = append(b.calls, b.previous)
	case text == ")" && len(b.calls) > 0:
		b.calls = b.calls[:len(b.calls)-1]
	case !placeholders.MatchString(text):
	case next.kind == opaque:
		return fmt.Errorf("a placeholder stands for a value, and cannot be bound inside %.40q", text)
	default:
		b.bound.usesResource = b.bound.usesResource || strings.Contains(text, placeholder.Resource)
		text = b.expression(next)
	}
	b.previous, b.previousAt = text, len(b.parts)
	b.parts = append(b.parts, text)
	return nil
}

// expression stands in for a placeholder, or for a literal that holds some.
func (b *binder) expression(next token) string {
	switch {
	case next.text == placeholder.Seconds && b.dialect == Postgres:
		return b.parameter(b.values.Seconds) + "::bigint"
	case next.text == placeholder.Seconds:
		return b.parameter(b.values.Seconds)
	case next.kind == plain:
		return b.typed(b.parameter(b.values.Resource))
	case b.dialect == Postgres && next.text[0] == '\'':
		// A whole literal as one parameter takes its type from its place, as the
		// literal would. A concatenation is always text, which jsonb and uuid refuse.
		return b.typed(b.parameter(b.values.Fill(strings.ReplaceAll(next.text[1:len(next.text)-1], "''", "'"))))
	}
	return b.typed(b.concatenation(next.text))
}

func (b *binder) parameter(value any) string {
	b.bound.arguments = append(b.bound.arguments, value)
	if b.dialect == Postgres {
		return "$" + strconv.Itoa(len(b.bound.arguments))
	}
	return "?"
}

// concatenation leaves the literal's own text in quotes, so its escapes keep their meaning.
func (b *binder) concatenation(quoted string) string {
	start := strings.IndexAny(quoted, `'"`) + 1
	opening, body, closing := quoted[:start], quoted[start:len(quoted)-1], quoted[len(quoted)-1:]
	names := placeholders.FindAllString(body, -1)
	var pieces []string
	for i, text := range placeholders.Split(body, -1) {
		if text != "" {
			pieces = append(pieces, opening+text+closing)
		}
		if i < len(names) {
			pieces = append(pieces, b.parameter(b.values.Fill(names[i])))
		}
	}
	switch {
	case len(pieces) == 1:
		// The space keeps LIKE'{resource}'AND apart.
		return " " + pieces[0] + " "
	case b.dialect == MySQL:
		return " CONCAT(" + strings.Join(pieces, ", ") + ")"
	}
	return "(" + strings.Join(pieces, " || ") + ")"
}

// typed adds a cast where PostgreSQL takes a literal but no bare parameter.
func (b *binder) typed(expression string) string {
	if b.dialect != Postgres {
		return expression
	}
	if literalType.MatchString(b.previous) {
		b.parts[b.previousAt] = ""
		return "CAST(" + expression + " AS " + b.previous + ")"
	}
	if slices.Contains([]string{"(", ","}, b.previous) && len(b.calls) > 0 && takesAnyType.MatchString(b.calls[len(b.calls)-1]) {
		return expression + "::text"
	}
	return " " + expression + " "
}
