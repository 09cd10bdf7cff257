// Package template compiles and renders the placeholders of contract files,
// such as "evt_{{ulid}}" and "{{event.time|+24h|unix}}". Every mistake is found
// when a template is compiled, so rendering cannot fail.
package template

import (
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"slices"
)

// Template is compiled text or JSON. It is safe for concurrent use.
type Template struct {
	parts []part
}

// part is literal text, then a placeholder if there is one.
type part struct {
	literal     []byte
	placeholder *placeholder
}

// placeholder takes its value from one of name, hash and constant, or, with
// none of them, from its first filter, which is then a generator.
type placeholder struct {
	name     Name
	hash     *hashed
	constant *value
	filters  []filter
	kind     kind
	place    place
	escaping Escaping
}

// place is where a placeholder stands, which decides how it is written.
type place int

const (
	inText place = iota
	inJSONString
	asJSONValue
)

// hashed is a value computed from another template.
type hashed struct {
	sum func([]byte) []byte
	of  *Template
}

var hashes = map[string]func([]byte) []byte{
	"sha1":   func(b []byte) []byte { sum := sha1.Sum(b); return sum[:] },
	"sha256": func(b []byte) []byte { sum := sha256.Sum256(b); return sum[:] },
}

// Append renders the template at the end of dst.
func (t *Template) Append(dst []byte, v *Values) []byte {
	for _, p := range t.parts {
		dst = append(dst, p.literal...)
		if p.placeholder != nil {
			dst = p.placeholder.append(dst, v)
		}
	}
	return dst
}

// Text renders the template as a string.
func (t *Template) Text(v *Values) string {
	var buffer [128]byte
	return string(t.Append(buffer[:0], v))
}

// Bind renders all but the placeholders that depend on the open names, and
// returns what is left to render. It is how a retry keeps what was generated.
func (t *Template) Bind(v *Values, open ...Name) *Template {
	bound := &Template{}
	size := 0
	for _, p := range t.parts {
		size += len(p.literal) + 40 // room for a quoted UUID
	}
	literal := make([]byte, 0, size)
	for _, p := range t.parts {
		literal = append(literal, p.literal...)
		switch {
		case p.placeholder == nil:
		case p.placeholder.uses(open):
			bound.parts = append(bound.parts, part{slices.Clip(literal), p.placeholder.bind(v, open)})
			literal = literal[len(literal):]
		default:
			literal = p.placeholder.append(literal, v)
		}
	}
	bound.parts = append(bound.parts, part{literal: literal})
	return bound
}

// Uses reports whether the result depends on any of the names.
func (t *Template) Uses(names ...Name) bool {
	return slices.ContainsFunc(t.parts, func(p part) bool {
		return p.placeholder != nil && p.placeholder.uses(names)
	})
}

func (p *placeholder) uses(names []Name) bool {
	if p.hash != nil {
		return p.hash.of.Uses(names...)
	}
	return slices.Contains(names, p.name)
}

func (p *placeholder) bind(v *Values, open []Name) *placeholder {
	if p.hash == nil {
		return p
	}
	bound := *p
	bound.hash = &hashed{p.hash.sum, p.hash.of.Bind(v, open...)}
	return &bound
}

func (p *placeholder) evaluate(v *Values) value {
	var result value
	switch {
	case p.name != "":
		result = v.get(p.name)
	case p.hash != nil:
		result.text = hex.EncodeToString(p.hash.sum(p.hash.of.Append(nil, v)))
	case p.constant != nil:
		result = *p.constant
	default:
		result.time = v.EventTime // a ULID carries it
	}
	for _, apply := range p.filters {
		result = apply(result)
	}
	return result
}

func (p *placeholder) append(dst []byte, v *Values) []byte {
	if p.name == Body && len(p.filters) == 0 && p.place == inText {
		return append(dst, v.Body...) // spares a copy of the largest value
	}
	text := p.evaluate(v).text
	switch {
	case p.place == inText:
		return append(dst, text...)
	case p.place == inJSONString:
		return p.escaping.appendEscaped(dst, text)
	case p.kind == jsonKind:
		return p.escaping.appendJSON(dst, text)
	default:
		return p.escaping.AppendQuoted(dst, text)
	}
}
