package language

import (
	"slices"
	"sync"

	"github.com/alecthomas/chroma/v2"
	"github.com/alecthomas/chroma/v2/lexers"
)

// tuned is one of chroma's lexers, with rules that go before its own.
//
// chroma tries dozens of expressions on each word in order to colour it. The
// first rule of each language takes a whole stretch in which no string or
// comment can start, which is many times faster. The others mend the places
// where chroma would take code for a string, or the reverse.
func tuned(name string, first chroma.Rules) func() chroma.Lexer {
	return sync.OnceValue(func() chroma.Lexer {
		base := lexers.Get(name).(*chroma.RegexLexer)
		rules := base.MustRules().Clone()
		for state, added := range first {
			rules[state] = slices.Concat(added, rules[state])
		}
		return chroma.MustNewLexer(base.Config(), func() chroma.Rules { return rules }).SetRegistry(lexers.GlobalLexerRegistry)
	})
}

func code(pattern string) chroma.Rule { return chroma.Rule{Pattern: pattern, Type: chroma.Text} }

func text(pattern string) chroma.Rule { return chroma.Rule{Pattern: pattern, Type: chroma.String} }

const (
	backtick = "`"
	// oneLineString keeps a stray quote, as in JSX, from swallowing the lines after it.
	oneLineString = `"(?>[^"\\\n]+|\\[\s\S])*"|'(?>[^'\\\n]+|\\[\s\S])*'`
)

// slashComments lets a comment that is never closed run to the end, so that it is searched once.
var slashComments = chroma.Rule{Pattern: `//[^\n]*|/\*[\s\S]*?(?:\*/|\z)`, Type: chroma.Comment}

var goLexer = tuned("go", chroma.Rules{"root": {
	code(`[^"'/` + backtick + `]+`),
	slashComments,
	text(oneLineString + "|`[^`]*`"),
}})

var javaLexer = tuned("java", chroma.Rules{"root": {code(`[^"'/]+`), slashComments}})

var pythonLexer = tuned("python", chroma.Rules{"root": {code(`(?>[^"'#\w]+|\w+\b(?!["']))+`)}})

// TypeScript is read with this too: chroma's own lexer for it takes generics for JSX.
var javaScriptLexer = tuned("javascript", chroma.Rules{
	"root": {
		code(`[^"'/{}` + backtick + `]{1,400}(?:(?=["'{}` + backtick + `]|/[/*])|^)`),
		slashComments,
		text(oneLineString),
		code(`</[\w.]*>|/>|["'}]`),
	},
	"slashstartsregex": {
		slashComments,
		{Pattern: `/(?>\\.|[^[/\\\n]|\[(?>\\.|[^\]\\\n])*\])+/[a-z]*`, Type: chroma.StringRegex, Mutator: chroma.Pop(1)},
	},
	"interp-inside": {{Pattern: `\{`, Type: chroma.Text, Mutator: chroma.Push("braces")}},
	"braces":        {{Pattern: `\}`, Type: chroma.Text, Mutator: chroma.Pop(1)}, chroma.Include("interp-inside")},
})

var rubyLexer = tuned("ruby", chroma.Rules{"root": {
	code(`(?!=begin|__END__)(?>[^"'/#%?<{}$\n` + backtick + `]|(?<=\w)\?){1,400}(?:(?=["'#{}])|\n)|\n`),
	{
		Pattern: `(<<(?:[~-]|(?=["'A-Z]))["']?)(\w+)(["']?)([^\n]*\n)((?>[^\n]*\n){0,2000}?[ \t]*\2$)`,
		Type:    chroma.ByGroups(chroma.String, chroma.String, chroma.String, chroma.UsingSelf("root"), chroma.Comment),
	},
}})

var phpLexer = tuned("php", chroma.Rules{"root": {
	{Pattern: `(\A(?=[\s\S]*?<\?)|\?>)([\s\S]*?(?:<\?(?:php|=)?|\z))`, Type: chroma.ByGroups(chroma.Text, chroma.Comment)},
	code(`[^"'/#<?{}` + backtick + `]+|[{}]`),
	slashComments,
}})

var cSharpLexer = tuned("c#", chroma.Rules{
	"root": {
		code(`[^"'/@$#{}]+|[{}]`),
		slashComments,
		text(`\$*"""[\s\S]*?"""`),
		{Pattern: `\$"`, Type: chroma.String, Mutator: chroma.Push("interpolated")},
		{Pattern: `(?:\$@|@\$)"`, Type: chroma.String, Mutator: chroma.Push("verbatim")},
	},
	"verbatim": {text(`""|\\|\n`), chroma.Include("interpolated")},
	"interpolated": {
		text(`[^"\\{\n]+|\\.|\{\{`),
		{Pattern: `\{`, Type: chroma.StringInterpol, Mutator: chroma.Push("hole")},
		{Pattern: `"`, Type: chroma.String, Mutator: chroma.Pop(1)},
	},
	"hole": {{Pattern: `\}`, Type: chroma.StringInterpol, Mutator: chroma.Pop(1)}, chroma.Include("root")},
})
