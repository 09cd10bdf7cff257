package syntax

import (
	"path"
	"regexp"
	"strings"
)

var majorVersion = regexp.MustCompile(`/v\d+$`)

// ModuleName is the name by which code knows the module at an import path.
func ModuleName(importPath string) string {
	name := path.Base(strings.TrimSuffix(majorVersion.ReplaceAllString(importPath, ""), "/index.js"))
	name, _, _ = strings.Cut(strings.TrimPrefix(name, "node:"), ".js")
	return strings.TrimSuffix(name, ".ts")
}

// imports reads the names that a statement brings in.
func (p *parser) imports(tokens []token) *Node {
	all := &Node{Kind: Choice}
	add := func(name, path string) { all.Items = append(all.Items, &Node{Kind: Import, Text: name, Type: path}) }
	// each adds a list of "a.b" and "a.b as c".
	each := func(prefix string, list []token) {
		for _, part := range split(list, ",") {
			if name := dotted(before(part, "as")); name != "" {
				add(last(part).text, prefix+name)
			}
		}
	}
	rest := tokens[1:]
	if len(rest) == 1 && rest[0].opens("(") {
		rest = rest[0].inner
	}
	switch from, names := find(rest, "from"), find(rest, "import"); {
	case tokens[0].is("from") && names >= 0:
		list := rest[names+1:]
		if at(list, 0).opens("(") {
			list = list[0].inner
		}
		each(dotted(rest[:names])+".", list)
	case from >= 0:
		module := ModuleName(unquote(at(rest, from+1).text))
		for _, t := range rest[:from] {
			if t.opens("{") {
				each(module+".", t.inner)
			} else if t.kind == word && !t.is("as", "type") {
				add(t.text, module)
			}
		}
	case last(rest).kind == literal:
		for i, t := range rest {
			module := ModuleName(unquote(t.text))
			if alias := at(rest, i-1); t.kind == literal && alias.kind == word {
				add(alias.text, module)
			} else if t.kind == literal {
				add(module, module)
			}
		}
	default:
		each("", rest)
	}
	return all
}

func dotted(tokens []token) string {
	var names []string
	for _, t := range tokens {
		if t.kind == word && !t.is("static", "function", "type") {
			names = append(names, t.text)
		}
	}
	return strings.Join(names, ".")
}

func unquote(text string) string { return strings.Trim(text, "\"'`") }
