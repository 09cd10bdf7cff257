package flow

import (
	"maps"
	"slices"
	"strconv"
	"strings"
)

// grade is how much of an HMAC a value holds.
type grade uint8

const (
	clean grade = iota
	// derived came from a digest through an unknown function, such as a hash.
	derived
	// difference is a piece of a digest, XORed with another value.
	difference
	// signer is an object that computes an HMAC.
	signer
	// piece is one byte or character of a digest.
	piece
	digest
	// digests is a collection of them.
	digests
)

const (
	// anyItem is the key of what a loop over a value gives.
	anyItem = "*"
	// largestValue bounds the parts of a value, at all depths.
	largestValue = 256
	longestPath  = 120
)

// value is what is known of an expression. Values are never changed in place.
type value struct {
	grade grade
	// constant is set where the source itself fixes the value.
	constant bool
	// path is the dotted name that the value was reached by, with imports resolved.
	path     string
	imported bool
	// parts holds the fields or places that matter, and size counts them at all depths.
	parts    map[string]value
	size     int
	function *closure
	// members is the scope of the value's class.
	members *scope
}

func (v value) secret() bool { return v.grade >= piece }

// carries reports whether a digest or a signer is in the value or its parts.
func (v value) carries() bool {
	for _, part := range v.parts {
		if part.carries() {
			return true
		}
	}
	return v.grade >= signer
}

func (v value) matters() bool { return v.grade != clean || v.size > 0 || v.function != nil }

// summed gives the value as it is once its loop has ended. With every byte
// folded in, a test of the differences gives nothing away.
func (v value) summed() value {
	if v.grade == difference {
		v.grade = clean
	}
	return v
}

// with gives the value with one part set.
func (v value) with(key string, part value) value {
	old, had := v.parts[key]
	if !had && !part.matters() || v.size+part.size >= largestValue {
		return v
	}
	if had {
		v.size -= old.size + 1
	}
	parts := make(map[string]value, len(v.parts)+1)
	maps.Copy(parts, v.parts)
	parts[key] = part
	v.parts, v.size, v.constant = parts, v.size+part.size+1, false
	return v
}

// join gives a value that may be either.
func join(a, b value) value {
	a.grade, a.constant = max(a.grade, b.grade), a.constant && b.constant
	if a.path == "" {
		a.path, a.imported = b.path, b.imported
	}
	if a.function == nil {
		a.function = b.function
	}
	if a.members == nil {
		a.members = b.members
	}
	for _, key := range slices.Sorted(maps.Keys(b.parts)) {
		a = a.with(key, join(a.parts[key], b.parts[key]))
	}
	return a
}

// blend gives text or bytes that are made of these values.
func blend(values ...value) value {
	out := value{constant: len(values) > 0}
	for _, v := range values {
		out.grade, out.constant = max(out.grade, v.grade), out.constant && v.constant
	}
	return out
}

// collection gives a value whose items are like this one.
func collection(item value) value {
	out := value{grade: item.grade}
	if item.secret() {
		out.grade = min(item.grade+1, digests)
	}
	if item.size > 0 {
		out = out.with(anyItem, item)
	}
	return out
}

// item gives what a loop over the value sees.
func (v value) item() value {
	if item, ok := v.parts[anyItem]; ok {
		return item
	}
	if v.grade > piece {
		return value{grade: v.grade - 1}
	}
	return value{grade: v.grade}
}

// pick gives the part under a key that the source spells out.
func (v value) pick(key string) value {
	if part, ok := v.parts[key]; ok {
		return part
	}
	if _, err := strconv.Atoi(key); err != nil || v.placed() {
		return value{}
	}
	return v.item()
}

// placed reports whether it is known which places of the value matter.
func (v value) placed() bool {
	_, open := v.parts[anyItem]
	return len(v.parts) > 1 || len(v.parts) == 1 && !open
}

func tuple(values ...value) value {
	var out value
	for i, v := range values {
		out = out.with(strconv.Itoa(i), v)
	}
	return out
}

// describe writes what a callee's behaviour may depend on.
func (v value) describe(out *strings.Builder) {
	out.WriteByte('0' + byte(v.grade))
	if v.constant {
		out.WriteByte('c')
	}
	if v.function != nil {
		out.WriteString("f" + strconv.Itoa(v.function.id))
	}
	for _, key := range slices.Sorted(maps.Keys(v.parts)) {
		out.WriteString("(" + key + ":")
		v.parts[key].describe(out)
	}
	out.WriteByte(')')
}

// extend adds to a dotted name, of which only the end matters.
func extend(path, more string) string {
	path += more
	return path[max(0, len(path)-longestPath):]
}
