package flow

import (
	"slices"
	"strings"

	"github.com/hookassay/hookassay/suites/scan/internal/language"
	"github.com/hookassay/hookassay/suites/scan/internal/syntax"
)

type roleKey struct {
	language *language.Language
	path     string
}

func (u *unit) role(path string) language.Role {
	key := roleKey{u.Language, path}
	role, ok := u.roles[key]
	if !ok {
		role = u.Language.RoleOf(path)
		u.roles[key] = role
	}
	return role
}

// library gives the result of a call whose code is not at hand.
func (f *frame) library(c invocation) value {
	if c.receiver.grade == signer {
		return f.useSigner(c)
	}
	role := f.role(c.target.path)
	if made, ok := f.makeHMAC(c, role); ok {
		return made
	}
	// What looks like a callback may be a property, so these keep their meaning.
	if result, called := f.callBack(c, role); called && role != language.Safe && role != language.Unsafe && (role != language.Converts || result.matters()) {
		return result
	}
	arguments := blend(c.values()...)
	if arguments.grade == signer && role == language.Converts {
		arguments.grade = digest
	}
	all := blend(c.receiver, arguments)
	switch role {
	case language.Safe:
		if all.grade != clean {
			f.note(f.safe, c.line)
		}
		return value{}
	case language.Unsafe:
		f.compareInputs(c)
		return value{}
	case language.Measures:
		return value{}
	case language.Loads:
		if len(c.written) == 1 && c.written[0].Is(syntax.Literal) {
			return value{path: syntax.ModuleName(c.written[0].Text), imported: true}
		} else if len(c.arguments) > 0 {
			return c.arguments[0].value
		}
	case language.Converts:
		return value{grade: all.grade, constant: arguments.constant && !c.node.Is(syntax.Member) || c.receiver.constant && len(c.arguments) == 0}
	case language.Picks:
		if len(c.written) == 1 && c.written[0].Is(syntax.Literal) {
			return c.receiver.pick(c.written[0].Text)
		}
		return c.receiver.item()
	case language.Gathers:
		return collection(all)
	case language.Zips:
		return c.zipped()
	case language.Enumerates:
		return value{}.with(anyItem, tuple(value{}, all.item()))
	case language.Appends:
		return f.appendTo(c, arguments)
	case language.FillsFirst:
		return f.fill(c, 0, all)
	case language.FillsThird:
		return f.fill(c, 2, all)
	}
	if c.receiver.secret() {
		return value{grade: c.receiver.grade}
	}
	return value{grade: min(all.grade, derived)}
}

func (f *frame) makeHMAC(c invocation, role language.Role) (value, bool) {
	names := func(wanted func(string) bool) bool {
		return slices.ContainsFunc(c.written, func(n *syntax.Node) bool {
			return n.Contains(func(n *syntax.Node) bool { return wanted(n.Text) })
		})
	}
	publicKey := func() bool {
		return len(c.written) > 0 && c.written[0].Contains(func(n *syntax.Node) bool { return language.PublicKeyAlgorithms.MatchString(n.Text) })
	}
	var made value
	switch {
	case role == language.Signer, role == language.SignerIfAsked && names(func(name string) bool { return strings.Contains(name, "HMAC") }):
		made.grade = signer
	case role == language.Digest, role == language.DigestIfHMAC && f.NamesHMAC && !publicKey():
		made.grade = digest
		if strings.Contains(c.method(), "HashData") {
			f.fill(c, 2, made)
		}
	case role == language.SafeIfHMAC && f.NamesHMAC && !publicKey():
		f.note(f.safe, c.line)
	default:
		return made, false
	}
	f.note(f.hmacs, c.line)
	return made, true
}

func (f *frame) useSigner(c invocation) value {
	method := c.method()
	switch {
	case method == "verify", method == "hexverify":
		f.note(f.safe, c.line)
		return value{}
	case language.Finishers.MatchString(method):
		made := value{grade: digest}
		// These forms write the digest to a buffer.
		switch {
		case method == "Sum" && len(c.written) == 1 && c.written[0].Is(syntax.Index),
			method == "doFinal" && len(c.arguments) == 2, strings.HasPrefix(method, "TryGet"):
			f.fill(c, 0, made)
		case method == "TryComputeHash":
			f.fill(c, 1, made)
		}
		return made
	case f.role(c.target.path) == language.Measures:
		return value{}
	}
	return value{grade: signer}
}

// compareInputs judges both a.equals(b) and equals(a, b).
func (f *frame) compareInputs(c invocation) {
	inputs := c.values()
	onReceiver := c.receiver.secret() || c.receiver.constant || len(inputs) == 1 ||
		len(inputs) == 2 && strings.Contains(inputs[1].path, "Compar") // An option such as StringComparison.Ordinal.
	if c.node.Is(syntax.Member) && onReceiver {
		inputs = slices.Insert(inputs, 0, c.receiver)
	}
	if len(inputs) > 3 && !onReceiver { // Each side comes with a range.
		inputs[1] = inputs[len(inputs)/2]
	}
	if len(inputs) > 1 {
		f.compare(c.line, inputs[0], inputs[1])
	}
}

func (c invocation) zipped() value {
	var items []value
	if c.node.Is(syntax.Member) && !c.receiver.imported {
		items = append(items, c.receiver.item())
	}
	for _, a := range c.arguments {
		items = append(items, a.item())
	}
	return value{}.with(anyItem, tuple(items...))
}

func (f *frame) appendTo(c invocation, added value) value {
	if !c.node.Is(syntax.Member) {
		if len(c.arguments) == 0 {
			return value{}
		}
		return f.fill(c, 0, join(c.arguments[0].value, collection(blend(c.values()[1:]...))))
	}
	if !added.secret() {
		return c.receiver
	}
	// In a chain such as text.append(a).append(b), each call returns its receiver.
	owner := c.node.Left
	for owner.Is(syntax.Call) && owner.Left.Is(syntax.Member) {
		owner = owner.Left.Left
	}
	grown := join(c.receiver, collection(added))
	// A digest that is put under a key, as in a header, leaves the other keys clean.
	if len(c.arguments) == 2 && strings.EqualFold(c.method(), "add") {
		return c.receiver
	}
	f.bind(owner, grown, nil)
	return grown
}

// fill gives a value to the variable that is passed in a place.
func (f *frame) fill(c invocation, place int, v value) value {
	if place < len(c.written) && v.secret() {
		f.bind(c.written[place], v, nil)
	}
	return v
}
