package placeholder

import (
	"net/url"
	"strconv"
	"strings"
)

// The placeholders, as a spec writes them.
const (
	Resource = "{resource}"
	Seconds  = "{seconds}"
)

// Fill puts the values into a text as they are.
func (v Values) Fill(template string) string {
	return strings.NewReplacer(Resource, v.Resource, Seconds, strconv.FormatInt(v.Seconds, 10)).Replace(template)
}

// FillURL escapes the values so that they are the same text in a path and in a query.
func (v Values) FillURL(template string) string {
	v.Resource = strings.ReplaceAll(url.QueryEscape(v.Resource), "+", "%20")
	return v.Fill(template)
}
