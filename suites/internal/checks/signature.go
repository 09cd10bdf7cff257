package checks

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/hookassay/hookassay/reports"
	"github.com/hookassay/hookassay/sim"
	"github.com/hookassay/hookassay/sim/contract"
	"github.com/hookassay/hookassay/sim/wire"
	"github.com/hookassay/hookassay/suites/internal/stage"
)

var signature = []Check{missing, wrongSecret, altered, truncated, EmptySecret, malformed, rawBody, rotation, keyID}

func forgery(label string, edit func(*sim.Message)) stage.Case {
	return stage.Case{Label: label, Plan: stage.Plan{Edit: edit}}
}

// signedWith signs a message with these secrets in place of the endpoint's.
func signedWith(secrets ...string) func(*sim.Message) {
	return func(m *sim.Message) { m.Secrets = secrets }
}

func underAnotherKey(s *stage.Stage) stage.Case {
	return forgery("an event signed with another key", signedWith(s.Provider.NewSecret()))
}

func unsigned(s *stage.Stage) stage.Case {
	return stage.Case{Label: "an event with no " + s.Contract.Signing.Header, Plan: stage.Plan{
		Tamper: func(r *wire.Request) { r.Headers.Del(s.Contract.Signing.Header) },
	}}
}

// changedAfterSigning keeps the signature that a message had before the change.
func changedAfterSigning(s *stage.Stage, label string, change func(*sim.Message)) stage.Case {
	return forgery(label, func(m *sim.Message) {
		m.Digests = []string{s.Provider.Encode(rightDigest(s, m))}
		change(m)
	})
}

// withDigest sends what spoil makes of the right digest.
func withDigest(s *stage.Stage, label string, spoil func(right []byte) []byte) stage.Case {
	return forgery(label, func(m *sim.Message) { m.Digests = []string{s.Provider.Encode(spoil(rightDigest(s, m)))} })
}

func rightDigest(s *stage.Stage, m *sim.Message) []byte { return s.Provider.Digest(m, m.Secrets[0]) }

var missing = Check{
	ID:    "signature.missing",
	Level: reports.Must,
	Topic: contract.Verifying,
	Sends: "An event with no signature header, and one without the other signed headers either.",
	Holds: "They are refused.",
	Turn:  Alone,
	Scenario: func(s *stage.Stage) {
		s.Forge(unsigned(s))
		s.Forge(stage.Case{Label: "an event with no signature or timestamp header", Plan: stage.Plan{Tamper: func(r *wire.Request) {
			r.Headers.Del(s.Contract.Signing.Header)
			for _, header := range s.Contract.Headers {
				if mentions(header.Value, "timestamp") || mentions(header.Value, "key_id") {
					r.Headers.Del(header.Name)
				}
			}
		}}})
	},
	Judge:  refused,
	Advice: "Refuse a request that has no signature. Verifying only when the header is present lets anyone leave it out.",
}

var wrongSecret = Check{
	ID:       "signature.wrong-secret",
	Level:    reports.Must,
	Topic:    contract.Verifying,
	Sends:    "An event with a well-formed signature from another key.",
	Holds:    "It is refused, and answered.",
	Turn:     Alone,
	Scenario: func(s *stage.Stage) { s.Forge(underAnotherKey(s)) },
	Judge:    all(refused, answered),
	Advice:   "Verify the signature before anything else, and on a mismatch answer 401 and return. A call that only logs, or is not awaited, stops nothing.",
}

var altered = Check{
	ID:    "signature.altered",
	Level: reports.Must,
	Topic: contract.Verifying,
	Sends: "Events with one signed part changed after signing, and signatures that are wrong in one byte.",
	Holds: "They are refused.",
	Turn:  Alone,
	Scenario: func(s *stage.Stage) {
		signs := s.Contract.Signing.Signs
		cases := []stage.Case{reusingASignature(s)}
		if path, found := firstPath(s.Sample(s.Event).Body, s.Contract.Probes.Text); found {
			cases = append(cases, changedAfterSigning(s, "an event with "+path+" changed after signing", setting(s, path, `"Changed"`).Edit))
		}
		if mentions(signs, "timestamp") {
			cases = append(cases, changedAfterSigning(s, "an event with its timestamp changed after signing", func(m *sim.Message) {
				seconds, _ := strconv.ParseInt(m.Timestamp, 10, 64)
				m.Timestamp = strconv.FormatInt(seconds+1, 10)
			}))
		}
		if mentions(signs, "delivery.id") {
			cases = append(cases, changedAfterSigning(s, "an event with its delivery id changed after signing", func(m *sim.Message) {
				m.DeliveryID = s.Sample(s.Event).DeliveryID
			}))
		}
		for third, place := range []string{"first", "middle", "last"} {
			cases = append(cases, withDigest(s, "a signature that is wrong in its "+place+" byte", func(digest []byte) []byte {
				digest[third*(len(digest)-1)/2] ^= 1
				return digest
			}))
		}
		s.ForgeEach(cases...)
	},
	Judge:  refused,
	Advice: "Compute the digest over exactly what the provider signs, for every request, and compare all of it.",
}

// reusingASignature puts the signature of an accepted event on another one.
func reusingASignature(s *stage.Stage) stage.Case {
	var timestamp, digest string
	s.Premise(stage.Case{Label: "a genuine event, to take its signature", AnswerOnly: true, Plan: stage.Plan{Edit: func(m *sim.Message) {
		timestamp, digest = m.Timestamp, s.Provider.Encode(rightDigest(s, m))
	}}})
	return forgery("an event under the signature of another", func(m *sim.Message) { m.Timestamp, m.Digests = timestamp, []string{digest} })
}

var truncated = Check{
	ID:    "signature.truncated",
	Level: reports.Must,
	Topic: contract.Verifying,
	Sends: "An empty digest, and prefixes of the right one.",
	Holds: "They are refused.",
	Turn:  Alone,
	Scenario: func(s *stage.Stage) {
		whole := len(rightDigest(s, s.Sample(s.Event)))
		var cases []stage.Case
		for _, length := range []int{0, 1, whole / 2, whole - 1} {
			label := fmt.Sprintf("a digest cut to %d of its %d bytes", length, whole)
			cases = append(cases, withDigest(s, label, func(digest []byte) []byte { return digest[:length] }))
		}
		s.ForgeEach(cases...)
	},
	Judge:  refused,
	Advice: "Refuse a digest of the wrong length first. A loop over the sender's bytes, or a prefix test, finds an empty digest equal.",
}

// EmptySecret is also tried when the control fails, since a receiver whose
// secret is unset refuses the real one.
var EmptySecret = Check{
	ID:       "signature.empty-secret",
	Level:    reports.Must,
	Topic:    contract.Verifying,
	Sends:    "An event signed with the empty key, which is what an unset variable gives.",
	Holds:    "It is refused.",
	Turn:     Alone,
	Scenario: func(s *stage.Stage) { s.Forge(forgery("an event signed with the empty key", signedWith(""))) },
	Judge:    refused,
	Advice:   "Refuse to start without a secret, and leave unset ones out of any list of secrets. Anyone can sign with the empty key.",
}

var malformed = Check{
	ID:    "signature.malformed",
	Level: reports.Must,
	Topic: contract.Verifying,
	Sends: "Empty, short, over-long, non-hex and non-ASCII signature headers.",
	Holds: "They are refused, and the receiver still serves. A 5xx only warns.",
	Turn:  Alone,
	Scenario: func(s *stage.Stage) {
		length := len(s.Provider.Encode(rightDigest(s, s.Sample(s.Event))))
		header := func(label, value string) stage.Case {
			return stage.Case{Label: label, Plan: stage.Plan{Tamper: func(r *wire.Request) { r.Headers.Set(s.Contract.Signing.Header, value) }}}
		}
		digest := func(label, value string) stage.Case {
			return forgery(label, func(m *sim.Message) { m.Digests = []string{value} })
		}
		s.ForgeEach(
			header("an empty signature header", ""),
			header("a signature header of two characters", "ab"),
			header("a signature header of separators", ",=,,= ;="),
			digest("a digest of two characters", "ab"),
			digest("an over-long digest", strings.Repeat("ab", 1000)),
			digest("a digest outside its alphabet", strings.Repeat("z!", length/2)),
			digest("a non-ASCII digest of the right length in bytes", strings.Repeat("é", length/2)),
			digest("a non-ASCII digest of the right length in characters", strings.Repeat("é", length)),
		)
	},
	Judge:   all(refused, notLeftHanging),
	Caution: noServerError,
	Advice: "Match the header against its exact form, or compare byte lengths, before comparing. Node's timingSafeEqual throws " +
		"on unequal lengths, and Python's compare_digest on non-ASCII text.",
}

var rawBody = Check{
	ID:    "signature.raw-body",
	Level: reports.Must,
	Topic: contract.RawBody,
	Sends: "Valid JSON that no serialiser would give back, and an equivalent body under another body's signature.",
	Holds: "The first kind is accepted, and the second refused.",
	Turn:  Alone,
	Scenario: func(s *stage.Stage) {
		respace := func(m *sim.Message) { m.Body = respaced(m.Body) }
		reorder := func(m *sim.Message) { m.Body = reordered(m.Body) }
		genuine := []stage.Case{
			{Label: "a body with unusual spacing", Plan: stage.Plan{Edit: respace}},
			{Label: "a body with its keys in another order", Plan: stage.Plan{Edit: reorder}},
		}
		if len(s.Contract.Probes.Plain) > 0 {
			genuine = append(genuine, stage.Case{Label: "a body with numbers such as 1.0", Plan: stage.Plan{Exact: true}})
		}
		if path, found := firstPath(s.Sample(s.Event).Body, s.Contract.Probes.Text); found {
			genuine = append(genuine, stage.Case{Label: "a body with needless escapes", Plan: setting(s, path, string(overEscaped("Order")))})
		}
		s.OfferEach(genuine...)
		s.ForgeEach(
			changedAfterSigning(s, "a body respaced after signing", respace),
			changedAfterSigning(s, "a body with its keys reordered after signing", reorder),
		)
	},
	Judge:  asItDeserves,
	Advice: "Verify the bytes that arrived. Mount a raw body reader on this route, ahead of any JSON parser, and never serialise the event again to verify it.",
}

var rotation = Check{
	ID:       "signature.rotation",
	Level:    reports.Must,
	Topic:    contract.Rotating,
	Sends:    "Events with two signatures: the right one first, the right one last, and neither right.",
	Holds:    "One right signature is enough, and two wrong ones are refused.",
	Requires: Feature{"never sends two signatures", func(c *contract.Contract) bool { return c.Signing.Rotation != nil }},
	Turn:     Alone,
	Scenario: func(s *stage.Stage) {
		right, other := s.Target.Secrets[0], s.Provider.NewSecret()
		s.OfferEach(
			stage.Case{Label: "two signatures, the right one first", Plan: stage.Plan{Edit: signedWith(right, other)}},
			stage.Case{Label: "two signatures, the right one last", Plan: stage.Plan{Edit: signedWith(other, right)}},
		)
		s.Forge(forgery("two wrong signatures", signedWith(other, s.Provider.NewSecret())))
	},
	Judge:  asItDeserves,
	Advice: "Collect every signature in the header, and accept if any matches. Parsing it into a map keeps only one.",
}

var keyID = Check{
	ID:       "signature.key-id",
	Level:    reports.Should,
	Needs:    []Need{needPartner},
	Topic:    contract.KeyIDs,
	Sends:    "At each party's endpoint, its own key id on a signature made with the other party's key.",
	Holds:    "Both are refused.",
	Requires: Feature{"names no key", func(c *contract.Contract) bool { return fanOut.In(c) && c.Signing.KeyID != "" }},
	Turn:     Alone,
	Scenario: func(s *stage.Stage) {
		if slices.Equal(s.Target.Secrets, s.Partner.Secrets) {
			s.Skip("both parties have the same secret")
		}
		if !s.Premise(stage.Case{Label: "the partner's copy", AnswerOnly: true, Plan: stage.Plan{Partner: true}}) {
			s.Skip("the partner's endpoint refuses a genuine copy, so check --partner-target and --partner-secret")
		}
		s.ForgeEach(
			forgery("the partner's signature under the account's key id", signedWith(s.Partner.Secrets...)),
			stage.Case{Label: "the account's signature under the partner's key id", Plan: stage.Plan{Partner: true, Edit: signedWith(s.Target.Secrets...)}},
		)
	},
	Judge:  refused,
	Advice: "Pick the one secret that the key id names. Trying each in turn lets either party sign as the other.",
}
