package language

import (
	"regexp"
	"slices"
	"strings"
)

// Role is what a library call means to a digest.
type Role int

// The roles of calls.
const (
	Unknown Role = iota
	// Signer makes an object that computes an HMAC.
	Signer
	// SignerIfAsked is a Signer when an argument names HMAC.
	SignerIfAsked
	// Digest returns an HMAC.
	Digest
	// DigestIfHMAC is a Digest unless an argument names a public-key algorithm.
	DigestIfHMAC
	// Safe compares in constant time.
	Safe
	// SafeIfHMAC computes and compares an HMAC, unless an argument names a public-key algorithm.
	SafeIfHMAC
	// Unsafe compares, and stops at the first difference.
	Unsafe
	// Measures gives a length, a type or a yes or no.
	Measures
	// Converts gives its input in another form.
	Converts
	// Picks gives one item of its receiver.
	Picks
	// Gathers makes a collection.
	Gathers
	// Zips pairs the items of its inputs.
	Zips
	// Enumerates pairs an index with each item.
	Enumerates
	// Appends adds its arguments to its receiver or, as a function, to its first argument.
	Appends
	// FillsFirst writes its input to its first argument.
	FillsFirst
	// FillsThird writes its input to its third argument.
	FillsThird
	// Continues hands its receiver to a callback.
	Continues
	// Folds hands a callback its running result, then each item.
	Folds
	// Loads imports the module that it is given.
	Loads
)

// rule gives a role to the calls whose folded, dotted name ends in a pattern.
type rule struct {
	role    Role
	pattern *regexp.Regexp
}

func calls(role Role, ending string) rule { return rule{role, ends(ending)} }

func ends(ending string) *regexp.Regexp { return regexp.MustCompile(`(^|\.)(` + ending + `)$`) }

// sharedCalls follow a language's own. The first match counts.
var sharedCalls = []rule{
	calls(Safe, `\w*(timingsafe|constanttime|consttime|fixedtime|timeconstant|timeindependent)\w*|`+
		`\w*(secure|safe|slow)(string|str)?(compare|equals?|eq|cmp)\w*\??|cteq(ual)?`),
	calls(Unsafe, `(is|are|deep|strict|deepstrict|not|notstrict|content|sequence|structural|assert)?(eq|eql|equals?)(fold|ignorecase|to)?\??|ne|object\.is|`+
		`(locale|sequence|substr)?compare(to|ordinal)?(ignorecase)?|(str|mem)?n?(case)?cmp\??|regionmatches|mismatch|`+
		`includes?\??|member\?|in\?|contains(ignorecase)?|(last)?index(of)?|inarray|arraysearch|stri?pos|stri?str|strcontains|`+
		`(str)?(starts?|ends?)with\??|has(prefix|suffix)`),
	calls(Measures, `\w*(len|length|size|count)|type|gettype|getclass|class|constructor|isinstance|empty|(is|has)(?:[a-gi-z]\w*)?|\w+\?|test|match(es)?|hashcode`),
	calls(Picks, `charat|charcodeat|codepointat|getbyte|at|get|elementat|readu?int8|first|last|pop|shift`),
	calls(Gathers, `(list|set|stream|arrays)\.(of|aslist)|split|explode|array`),
	calls(Zips, `zip|izip|ziplongest`),
	calls(Enumerates, `enumerate|entries`),
	calls(Appends, `append(format|line)?|push|arraypush|add|unshift|write(string|byte)?|insert`),
	calls(Continues, `then(apply|accept)?|tap|yieldself|ifpresent|awaiter`),
	calls(Folds, `reduce|inject|aggregate|arrayreduce`),
	calls(Loads, `require|import(default|star)?|interoprequire\w+|toesm`),
	calls(Converts, `\w*(hex|base64|b64|base32|encode|decode|tostring|tobytes|tostr|trim|strip|lower|upper|printf|pack)\w*|`+
		`btoa|atob|str|string|strval|bytes?|bytearray|getbytes|getstring|forcestr|forcetext|forcebytes|buffer|from|uint8array|dataview|`+
		`utf8|json\.stringify|stringbuilder|valueof|format|sprint|join|implode|concat|substr(ing)?|copyof(range)?|clone|\w*replace(all)?|strtr|`+
		`enc\.\w+\.stringify|fromcharcode(\.apply)?|ord|chr|int|list|tuple|set|sorted|wrap|resolve|fromresult|completedfuture|`+
		`quote|escape|pad\w*|unescape|requirenonnull`),
}

// Fold drops the differences between spellings such as hash_equals and hashEquals.
func Fold(name string) string { return strings.ToLower(separators.Replace(name)) }

var separators = strings.NewReplacer("_", "", "-", "", "$", "")

// RoleOf tells what the call with this dotted name does.
func (l *Language) RoleOf(name string) Role {
	name = Fold(name)
	for _, r := range l.calls {
		if r.pattern.MatchString(name) {
			return r.role
		}
	}
	for _, r := range sharedCalls {
		if r.pattern.MatchString(name) {
			return r.role
		}
	}
	return Unknown
}

var (
	// Finishers are the members of a signer that give its digest.
	Finishers = regexp.MustCompile(`(?i)^((hex|base64)?digest|sum|dofinal|final(ize)?|read|(try)?computehash(async)?|` +
		`hash(bytes|string|unencodedchars)?|(try)?get(hashandreset|currenthash|hmac)|hmac(hex)?|encrypt|to_s)$`)
	// SignerTypes are the declared types whose values compute an HMAC.
	SignerTypes = regexp.MustCompile(`^(Mac|Hmac|HMac|HmacUtils|HMAC(SHA\d+|MD5)?|KeyedHashAlgorithm)$`)
	// PublicKeyAlgorithms are the names under which WebCrypto signs without an HMAC.
	PublicKeyAlgorithms = regexp.MustCompile(`(?i)rsa|ecdsa|ed25519|ed448`)
	// Nothings are the names of values that no stranger chooses.
	Nothings = words("nil null NULL None undefined true false True False TRUE FALSE")
)

// MayHoldHMAC reports whether lower-cased source can compute an HMAC.
func MayHoldHMAC(source string) bool {
	return slices.ContainsFunc(hmacSigns, func(sign string) bool { return strings.Contains(source, sign) })
}

var hmacSigns = words("hmac mac.getinstance crypto.mac subtle.sign subtle.verify keyedhashalgorithm")
