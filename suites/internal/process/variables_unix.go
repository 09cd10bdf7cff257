//go:build unix

package process

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// placeholders takes ${resource} too, which the shell would silently leave empty.
var placeholders = regexp.MustCompile(`\$?\{(resource|seconds)\}`)

// How a variable is written to give one word, by what surrounds it.
const (
	bare         = `"${%s}"`
	expanding    = `${%s}`
	singleQuoted = `'"${%s}"'`
	// impossible is for a here-document with a quoted delimiter.
	impossible = ""
)

// withVariables turns each placeholder into a reference to its variable, so
// that the shell never reads a value as code.
func withVariables(command string) (string, error) {
	places := placeholders.FindAllStringIndex(command, -1)
	if places == nil {
		return command, nil
	}
	// A plain word of the same length parses wherever a value may stand.
	masked := placeholders.ReplaceAllStringFunc(command, func(found string) string { return strings.Repeat("x", len(found)) })
	script, err := syntax.NewParser().Parse(strings.NewReader(masked), "")
	if err != nil {
		return "", fmt.Errorf("the command is not valid shell: %w", err)
	}
	var rewritten strings.Builder
	done := 0
	for _, place := range places {
		form := formAt(script, uint(place[0]+place[1])/2)
		if form == impossible {
			return "", errors.New("a placeholder cannot be filled in a here-document whose delimiter is quoted; unquote the delimiter")
		}
		variable := secondsVariable
		if strings.HasSuffix(command[:place[1]], "{resource}") {
			variable = resourceVariable
		}
		rewritten.WriteString(command[done:place[0]] + fmt.Sprintf(form, variable))
		done = place[1]
	}
	return rewritten.String() + command[done:], nil
}

// formAt lets the innermost quoting round an offset decide.
func formAt(script *syntax.File, offset uint) string {
	form := bare
	within := func(node syntax.Node, its string) {
		if node.Pos().Offset() <= offset && offset < node.End().Offset() {
			form = its
		}
	}
	syntax.Walk(script, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.CmdSubst:
			within(node, bare)
		case *syntax.DblQuoted, *syntax.ArithmExp:
			within(node, expanding)
		case *syntax.SglQuoted:
			within(node, singleQuoted)
		case *syntax.Redirect:
			if node.Hdoc == nil {
				break
			}
			if delimiter := node.Word.Lit(); delimiter == "" || strings.Contains(delimiter, `\`) {
				within(node.Hdoc, impossible)
			} else {
				within(node.Hdoc, expanding)
			}
		}
		return true
	})
	return form
}
