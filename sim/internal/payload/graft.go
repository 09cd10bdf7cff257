package payload

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/tidwall/gjson"

	"github.com/hookassay/hookassay/sim/contract"
)

const (
	// braceVariable stands for a "{" of the user's, since a variable is only text.
	braceVariable = "payload_brace"
	// distinctiveID is the length from which an id will not turn up by chance.
	distinctiveID = 8
	// maxPlain bounds the edits that each request costs.
	maxPlain = 100
)

var (
	// openers would start a placeholder, alone or with one that follows.
	openers = regexp.MustCompile(`\{\{+|\{$`)
	// simplePath reads the same to every library that follows paths.
	simplePath = regexp.MustCompile(`^(\.\w[\w-]*)+$`)
)

// grafter writes a body as a template, guided by the contract's own event.
type grafter struct {
	*contract.Contract
	// required holds the paths that take the contract's template whatever the body has.
	required []string
	oldIDs   []oldID
	// learned names the variables that have been read from the body.
	learned map[string]bool
	// plain gives the ordinary spelling of each number that has another.
	plain map[string]contract.JSON
}

// oldID is an id in the body, and the placeholder that takes its place.
type oldID struct{ text, placeholder string }

// graft takes a path with a dot before each key.
func (g *grafter) graft(path string, node, model gjson.Result) string {
	switch {
	case path != "" && model.Exists() && slices.Contains(g.required, path[1:]):
		return model.Raw
	case node.Type == gjson.JSON:
		var parts []string
		models := children(model)
		for key, child := range node.ForEach {
			name := key.String()
			parts = append(parts, member(key, g.graft(path+"."+gjson.Escape(name), child, models[name])))
		}
		return enclose(node, parts)
	case node.Type == gjson.Null, node.Raw == `""`:
		return node.Raw
	}
	own := node.Raw
	if node.Type == gjson.String {
		own = quote(g.text(node.Str, path, g.oldIDs))
	}
	source := tidy(model.Str)
	if name, isVariable := g.variableIn(source); isVariable {
		if g.learn(name, source, node) {
			return model.Raw
		}
	} else if placeholder.MatchString(source) && node.Type == typeMadeBy(source) && !strings.Contains(own, "{{resource}}") {
		return model.Raw
	}
	if node.Type == gjson.Number {
		return g.number(path, node)
	}
	return own
}

func typeMadeBy(source string) gjson.Type {
	if source == "{{sequence}}" || source == "{{attempt}}" || strings.HasPrefix(source, "{{") && strings.HasSuffix(source, "|unix}}") {
		return gjson.Number
	}
	return gjson.String
}

// text writes the user's text as a template that gives it back, bar the old ids.
func (g *grafter) text(text, path string, ids []oldID) string {
	if len(ids) == 0 {
		return openers.ReplaceAllStringFunc(text, func(braces string) string {
			g.Variables[braceVariable] = `"{"`
			return strings.Repeat("{{"+braceVariable+"}}", len(braces))
		})
	}
	id, pieces := ids[0], []string{text}
	if len(id.text) >= distinctiveID || id.text != "" && text == id.text && strings.HasSuffix(strings.ToLower(path), "id") {
		pieces = strings.Split(text, id.text)
	}
	for i, piece := range pieces {
		pieces[i] = g.text(piece, path, ids[1:])
	}
	return strings.Join(pieces, id.placeholder)
}

// variableIn names the variable that is a template's only placeholder.
func (g *grafter) variableIn(source string) (string, bool) {
	found := placeholder.FindAllStringSubmatch(source, 2)
	if len(found) != 1 {
		return "", false
	}
	_, isVariable := g.Variables[found[0][1]]
	return found[0][1], isVariable
}

// learn reads a variable from the body, so that headers and other events agree
// with it. It reports whether the template may stand for the body's value.
func (g *grafter) learn(name, source string, node gjson.Result) bool {
	if g.Pinned(name) {
		return true
	}
	prefix, suffix, _ := strings.Cut(source, "{{"+name+"}}")
	text, fits := between(node.String(), prefix, suffix)
	// A variable may reach a header, where a line break would start another.
	if !fits || node.Type == gjson.Null || strings.ContainsFunc(text, unicode.IsControl) {
		return false
	}
	value := contract.JSON(node.Raw)
	if node.Type == gjson.String {
		value = contract.JSON(quote(text))
	}
	if !g.learned[name] {
		g.Variables[name], g.learned[name] = value, true
	}
	return g.Variables[name] == value
}

// number keeps a spelling that re-serialising would change for the raw-body
// check alone, or gives it up where no probe can name it.
func (g *grafter) number(path string, node gjson.Result) string {
	ordinary := respelled(node)
	if ordinary == node.Raw || len(g.plain) >= maxPlain || !simplePath.MatchString(path) {
		return ordinary
	}
	g.plain[path[1:]] = contract.JSON(ordinary)
	return node.Raw
}

// respelled writes a number as JavaScript does, which encoding/json follows.
func respelled(number gjson.Result) string {
	if number.Num == 0 {
		return "0" // and not -0
	}
	text, err := json.Marshal(number.Num)
	if err != nil { // it is too large for a float
		return number.Raw
	}
	return string(text)
}
