package payload

import (
	"regexp"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/hookassay/hookassay/sim/contract"
	"github.com/hookassay/hookassay/sim/internal/template"
)

var placeholder = regexp.MustCompile(`\{\{(.*?)\}\}`)

func tree(e contract.Event) gjson.Result { return gjson.Parse(string(e.Data)) }

// member writes a value of an object with its key, or an item of an array alone.
func member(key gjson.Result, value string) string {
	if key.Type != gjson.String {
		return value
	}
	return key.Raw + ":" + value
}

// enclose joins members in the brackets of the object or array like.
func enclose(like gjson.Result, members []string) string {
	return like.Raw[:1] + strings.Join(members, ",") + like.Raw[len(like.Raw)-1:]
}

// children gives an object's members by key, and an array's by index.
func children(node gjson.Result) map[string]gjson.Result {
	found := map[string]gjson.Result{}
	if node.Type == gjson.JSON {
		for key, child := range node.ForEach {
			found[key.String()] = child
		}
	}
	return found
}

func quote(text string) string { return string(template.Escaping{}.AppendQuoted(nil, text)) }

// tidy takes the optional spaces out of a template's placeholders.
func tidy(source string) string {
	return placeholder.ReplaceAllStringFunc(source, func(found string) string { return strings.ReplaceAll(found, " ", "") })
}

func between(text, prefix, suffix string) (string, bool) {
	text, opens := strings.CutPrefix(text, prefix)
	text, closes := strings.CutSuffix(text, suffix)
	return text, opens && closes
}
