package yamlfile

import (
	"fmt"

	"go.yaml.in/yaml/v3"
)

// Limits on a document once its aliases are written out.
const (
	maxDepth = 64
	maxNodes = 200_000
	maxText  = 8 * MaxBytes
)

var tooDeep = fmt.Sprintf("values nest more than %d deep", maxDepth)

// expansion is what a document has used of its budget.
type expansion struct {
	nodes, text int
	open        map[*yaml.Node]bool
}

// expand copies a tree with its aliases and merge keys written out, and
// refuses duplicate keys.
func expand(root *yaml.Node) (*yaml.Node, error) {
	return (&expansion{open: map[*yaml.Node]bool{}}).node(root, 0)
}

func (x *expansion) node(node *yaml.Node, depth int) (*yaml.Node, error) {
	if node.Kind == yaml.AliasNode {
		if x.open[node.Alias] {
			return nil, Errorf(node, "the alias *%s is inside the value that it names", node.Value)
		}
		return x.node(node.Alias, depth)
	}
	x.nodes++
	x.text += len(node.Value)
	if depth > maxDepth {
		return nil, Errorf(node, "%s", tooDeep)
	}
	if x.nodes > maxNodes || x.text > maxText {
		return nil, Errorf(node, "with its aliases written out, the file passes the limit of %d values or %d MiB", maxNodes, maxText>>20)
	}
	if node.Anchor != "" {
		x.open[node] = true
		defer delete(x.open, node)
	}

	expanded := *node
	expanded.Content = make([]*yaml.Node, len(node.Content))
	for i, child := range node.Content {
		var err error
		if expanded.Content[i], err = x.node(child, depth+1); err != nil {
			return nil, err
		}
	}
	if node.Kind != yaml.MappingNode {
		return &expanded, nil
	}
	if err := checkKeys(&expanded); err != nil {
		return nil, err
	}
	return &expanded, merge(&expanded)
}

func checkKeys(mapping *yaml.Node) error {
	lines := map[string]int{}
	for key := range Pairs(mapping) {
		if key.Kind != yaml.ScalarNode {
			return Errorf(key, "a key must be plain text; put quotes round a value that starts with {{")
		}
		if line, seen := lines[key.Value]; seen {
			return Errorf(key, "the key %q is already set on line %d", key.Value, line)
		}
		lines[key.Value] = key.Line
	}
	return nil
}

// merge writes out a mapping's "<<" key. A key stands where it first appears,
// so that overriding a merged value does not change the order of a payload.
func merge(mapping *yaml.Node) error {
	var content []*yaml.Node
	valueAt := map[string]int{}
	add := func(key, value *yaml.Node, override bool) {
		if at, seen := valueAt[key.Value]; !seen {
			content = append(content, key, value)
			valueAt[key.Value] = len(content) - 1
		} else if override {
			content[at] = value
		}
	}
	for key, value := range Pairs(mapping) {
		if key.ShortTag() != "!!merge" {
			add(key, value, true)
			continue
		}
		sources := []*yaml.Node{value}
		if value.Kind == yaml.SequenceNode {
			sources = value.Content
		}
		for _, source := range sources {
			if source.Kind != yaml.MappingNode {
				return Errorf(key, "<< takes a mapping or a list of mappings")
			}
			for key, value := range Pairs(source) {
				add(key, value, false)
			}
		}
	}
	mapping.Content = content
	return nil
}
