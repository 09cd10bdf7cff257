// Package language holds what the scan knows of each programming language, as data.
package language

import (
	"path"
	"slices"
	"strings"

	"github.com/alecthomas/chroma/v2"
)

// Language is the grammar and the library names of one language.
type Language struct {
	Name       string
	Extensions []string
	// Remedy is the language's constant-time comparison.
	Remedy string
	// Lexer tells code from comments, strings and regular expressions.
	Lexer func() chroma.Lexer

	Blocks Blocks
	// Semicolons is set where a line break does not end a statement.
	Semicolons bool
	// BareHeaders is set where a condition needs no parentheses.
	BareHeaders bool
	// Tuples is set where "a, b = c, d" is one assignment.
	Tuples bool
	// TypeFirst is set where a declaration gives the type before the name.
	TypeFirst bool
	// Generics is set where angle brackets may hold types.
	Generics bool
	// BareMethods is set where a method is defined without a keyword.
	BareMethods bool
	// BareCalls is set where a call needs no parentheses and a body returns its last value.
	BareCalls bool
	// BlockScope is set where variables are declared. Elsewhere, assigning makes a local.
	BlockScope bool
	// BareMembers is set where a method reaches its object's members by name alone.
	BareMembers bool
	// FolderScope is set where a bare name may be defined in any file of the folder.
	FolderScope bool
	// GlobalScope is set where a bare name may be defined in any file at all.
	GlobalScope bool
	// IndexFirst is set where a loop over a collection gives the index, then the item.
	IndexFirst bool

	FunctionWords, ControlWords, ImportWords []string
	// Arrow separates a lambda's parameters from its body.
	Arrow string
	// Spellings maps the language's own tokens to those that the parser knows.
	Spellings map[string]string

	calls []rule
}

// Blocks is how a language marks the end of a block.
type Blocks int

// The ways to end a block.
const (
	Braces Blocks = iota
	Indentation
	EndKeyword
)

// Of returns the language of a file, or nil.
func Of(name string) *Language {
	extension := strings.ToLower(path.Ext(name))
	for _, l := range All {
		if slices.Contains(l.Extensions, extension) {
			return l
		}
	}
	return nil
}

// All lists the languages that the scan reads.
var All = []*Language{{
	Name: "Go", Extensions: []string{".go"}, Remedy: "hmac.Equal", Lexer: goLexer,
	BareHeaders: true, Tuples: true, BlockScope: true, FolderScope: true, IndexFirst: true,
	FunctionWords: words("func"), ControlWords: words("if else for switch select"), ImportWords: words("import"),
	calls: []rule{
		calls(Signer, `hmac\.new`),
		calls(Safe, `hmac\.equal`),
		calls(FillsFirst, `(en|de)code|copy|fprintf?|io\.writestring`),
	},
}, {
	Name: "JavaScript", Extensions: words(".js .mjs .cjs .jsx .ts .mts .cts .tsx"), Remedy: "crypto.timingSafeEqual", Lexer: javaScriptLexer,
	Generics: true, BareMethods: true, BlockScope: true, Arrow: "=>",
	FunctionWords: words("function"), ControlWords: words("if else for while do switch try catch finally"), ImportWords: words("import"),
	Spellings: map[string]string{"?.": "."},
	calls: []rule{
		calls(Signer, `createhmac|hmac\.create|hmac\(\)\.init|cryptohasher|jssha|(hash|hashjs|sjcl\.misc)\.hmac`),
		calls(Digest, `hmac(sha\d+|md5|ripemd160)?|computehmac\w*`),
		calls(DigestIfHMAC, `subtle(crypto)?\.sign`),
		calls(SafeIfHMAC, `subtle(crypto)?\.verify`),
		calls(Safe, `tsscmp|scmp|bufferequalconstanttime`),
	},
}, {
	Name: "Python", Extensions: []string{".py"}, Remedy: "hmac.compare_digest", Lexer: pythonLexer,
	Blocks: Indentation, BareHeaders: true, Tuples: true,
	FunctionWords: words("def"), ControlWords: words("if elif else for while try except finally with match"), ImportWords: words("import from"),
	Spellings: map[string]string{"self": "this", "cls": "this"},
	calls: []rule{
		calls(Signer, `hmac\.(new|hmac)|saltedhmac`),
		calls(Digest, `hmac\.digest`),
		calls(Safe, `comparedigest|byteseq|safestrcmp`),
	},
}, {
	Name: "Ruby", Extensions: words(".rb .ru"), Remedy: "OpenSSL.secure_compare", Lexer: rubyLexer,
	Blocks: EndKeyword, BareHeaders: true, Tuples: true, BareCalls: true, BareMembers: true,
	FunctionWords: words("def"), ControlWords: words("if unless for while until case begin"),
	Spellings: map[string]string{"::": ".", "&.": ".", "self": "this"},
	calls: []rule{
		calls(Signer, `hmac(\.(sha\d+|md5))?\.new`),
		calls(Digest, `hmac(\.(sha\d+|md5))?\.(hex|base64)?digest`),
	},
}, {
	Name: "PHP", Extensions: words(".php .phtml"), Remedy: "hash_equals", Lexer: phpLexer,
	Semicolons: true, TypeFirst: true, GlobalScope: true,
	FunctionWords: words("function fn"), ControlWords: words("if elseif else for foreach while do switch try catch finally"), ImportWords: words("use"),
	Spellings: map[string]string{
		".": "+", ".=": "+=", "->": ".", "?->": ".", "::": ".", `\`: ".", "<>": "!=", "?>": ";", "$this": "this", "self": "this",
	},
	calls: []rule{
		calls(Digest, `hashhmac(file)?`),
		calls(SignerIfAsked, `hashinit`),
		calls(Converts, `hashfinal`),
		calls(Safe, `hashequals|sodiummemcmp|sodiumcompare`),
	},
}, {
	Name: "Java", Extensions: []string{".java"}, Remedy: "MessageDigest.isEqual", Lexer: javaLexer,
	Semicolons: true, TypeFirst: true, Generics: true, BareMethods: true, BlockScope: true, BareMembers: true, Arrow: "->",
	ControlWords: words("if else for while do switch try catch finally"), ImportWords: words("import"),
	Spellings: map[string]string{"::": "."},
	calls: []rule{
		calls(Signer, `mac\.getinstance|hashing\.hmac\w+|hmacutils|hmac|getinitializedmac|gethmac(sha\d+|md5)`),
		calls(Digest, `hmacutils\.hmac\w+|hmac(sha\d+|md5)hex`),
		calls(Safe, `messagedigest\.isequal`),
		calls(FillsThird, `arraycopy`),
		calls(Converts, `biginteger`),
	},
}, {
	Name: "C#", Extensions: []string{".cs"}, Remedy: "CryptographicOperations.FixedTimeEquals", Lexer: cSharpLexer,
	Semicolons: true, TypeFirst: true, Generics: true, BareMethods: true, BlockScope: true, BareMembers: true, Arrow: "=>",
	ControlWords: words("if else for foreach while do switch try catch finally using lock unchecked fixed"),
	Spellings:    map[string]string{"?.": "."},
	calls: []rule{
		calls(Signer, `hmac(sha\d+|md5)?(\.create)?|keyedhashalgorithm\.create|createhmac`),
		calls(Digest, `hmac(sha\d+|md5)\.(try)?hashdata(async)?|(try)?hmacdata`),
	},
}}

func words(list string) []string { return strings.Fields(list) }
