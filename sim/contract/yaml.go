package contract

import (
	"encoding/json"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/hookassay/hookassay/sim/yamlfile"
)

var jsonNumber = regexp.MustCompile(`^-?(0|[1-9][0-9]*)(\.[0-9]+)?([eE][+-]?[0-9]+)?$`)

// UnmarshalYAML writes a node from yamlfile.Decode as compact JSON.
func (j *JSON) UnmarshalYAML(node *yaml.Node) error {
	var text strings.Builder
	if err := writeJSON(&text, node); err != nil {
		return err
	}
	*j = JSON(text.String())
	return nil
}

func writeJSON(text *strings.Builder, node *yaml.Node) error {
	if node.Kind == yaml.ScalarNode {
		scalar, err := scalarJSON(node)
		text.WriteString(scalar)
		return err
	}
	brackets, isObject := "[]", node.Kind == yaml.MappingNode
	if isObject {
		brackets = "{}"
	}
	text.WriteByte(brackets[0])
	for i, child := range node.Content {
		isKey := isObject && i%2 == 0
		if i > 0 && (isKey || !isObject) {
			text.WriteByte(',')
		}
		if isKey {
			text.WriteString(quote(child.Value) + ":")
		} else if err := writeJSON(text, child); err != nil {
			return err
		}
	}
	text.WriteByte(brackets[1])
	return nil
}

func scalarJSON(node *yaml.Node) (string, error) {
	// Asked first, since YAML takes a number too large for a float as text.
	if node.Style == 0 && jsonNumber.MatchString(node.Value) {
		return node.Value, nil
	}
	switch node.ShortTag() {
	case "!!null":
		return "null", nil
	case "!!bool":
		if word := strings.ToLower(node.Value); word == "true" || word == "false" {
			return word, nil
		}
	case "!!int", "!!float": // such as 0x10, 007 or .inf
	default:
		return quote(node.Value), nil
	}
	return "", yamlfile.Errorf(node, "JSON has no value spelled %q; respell it, or quote it if it is text", node.Value)
}

// quote leaves &, < and > alone: escaping them is the provider's choice.
func quote(text string) string {
	var quoted strings.Builder
	encoder := json.NewEncoder(&quoted)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text) // a string always encodes
	return strings.TrimSuffix(quoted.String(), "\n")
}

func (j JSON) isObject() bool { return strings.HasPrefix(string(j), "{") }

// UnmarshalYAML reads a mapping of names to templates, in order.
func (h *Headers) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind != yaml.MappingNode && !yamlfile.IsNull(node) {
		return yamlfile.Errorf(node, "headers must be a mapping of names to values")
	}
	*h = nil
	for name, value := range yamlfile.Pairs(node) {
		if value.Kind != yaml.ScalarNode || yamlfile.IsNull(value) {
			return yamlfile.Errorf(name, "the header %q must have text as its value", name.Value)
		}
		*h = append(*h, Header{Name: name.Value, Value: value.Value})
	}
	return nil
}
