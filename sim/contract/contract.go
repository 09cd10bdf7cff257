// Package contract describes a webhook provider as data, and loads that
// description from YAML. It neither signs nor sends.
package contract

import "time"

// Contract is all that a provider promises and demands.
type Contract struct {
	// Format is the version of the file format. Left out, it is 1.
	Format int    `yaml:"format"`
	Name   string `yaml:"name"`
	// Title is the provider's name as it writes it. Left out, it is Name.
	Title string `yaml:"title"`

	// Variables hold the values that differ by account, with their defaults.
	Variables map[string]JSON     `yaml:"variables"`
	Computed  map[string]Computed `yaml:"computed"`
	IDs       IDs                 `yaml:"ids"`
	Signing   Signing             `yaml:"signing"`
	// Headers are sent in this order, before the signature header.
	Headers Headers `yaml:"headers"`
	Body    Body    `yaml:"body"`
	Fields  Fields  `yaml:"fields"`

	Resources map[string]Resource `yaml:"resources"`
	Events    []Event             `yaml:"events"`
	Shapes    []Shape             `yaml:"shapes"`
	// DefaultEvent names the event that a receiver is most likely to act on.
	DefaultEvent string `yaml:"default_event"`
	// TestEvent names the provider's "send a test" event, if it has one.
	TestEvent string `yaml:"test_event"`
	// Lifecycle names events on one resource, in their true order.
	Lifecycle []string `yaml:"lifecycle"`
	// Distinct names two different events of one type on one resource.
	Distinct []string `yaml:"distinct"`
	Probes   Probes   `yaml:"probes"`

	// Timeout covers a whole attempt, connection included.
	Timeout   time.Duration `yaml:"timeout"`
	Retries   Retries       `yaml:"retries"`
	Statuses  Statuses      `yaml:"statuses"`
	Redirects Redirects     `yaml:"redirects"`
	Disabling Disabling     `yaml:"disabling"`
	Replay    *Replay       `yaml:"replay"`
	FanOut    *FanOut       `yaml:"fan_out"`
	URLRules  *URLRules     `yaml:"url_rules"`
	// Retention is how long receivers are asked to keep ids; 0 if unstated.
	Retention time.Duration `yaml:"retention"`

	// Levels raises or lowers checks by id: "must", "should" or "n/a".
	Levels map[string]string `yaml:"levels"`
	// Clauses words the provider's rule on each topic that checks enforce.
	Clauses    map[Topic]string `yaml:"clauses"`
	Vectors    []Vector         `yaml:"vectors"`
	Provenance Provenance       `yaml:"provenance"`

	// pinned names the variables that were given with --set.
	pinned []string
}

// Topic is the subject of a clause.
type Topic string

// The topics that a contract can word.
const (
	Acknowledging Topic = "acknowledging"
	Catalogue     Topic = "catalogue"
	Envelope      Topic = "envelope"
	Destination   Topic = "destination"
	Verifying     Topic = "verifying"
	RawBody       Topic = "raw_body"
	ConstantTime  Topic = "constant_time"
	Rotating      Topic = "rotating"
	KeyIDs        Topic = "key_ids"
	Freshness     Topic = "freshness"
	Retrying      Topic = "retrying"
	Deduping      Topic = "deduping"
	Replaying     Topic = "replaying"
	FanningOut    Topic = "fanning_out"
	Ordering      Topic = "ordering"
	Durability    Topic = "durability"
	Privacy       Topic = "privacy"
)

// JSON is compact JSON text, written as YAML in the file. It keeps the order
// of keys and the spelling of numbers. Its strings may hold placeholders.
type JSON string

// Computed is a value hashed from others, as lower-case hex.
type Computed struct {
	// Hash is "sha1" or "sha256".
	Hash string `yaml:"hash"`
	Of   string `yaml:"of"`
}

// IDs holds the templates that new ids are made from, such as "evt_{{ulid}}".
type IDs struct {
	Event    string `yaml:"event"`
	Delivery string `yaml:"delivery"`
}

// Signing says how a request is authenticated.
type Signing struct {
	// Algorithm is "hmac-sha256".
	Algorithm string `yaml:"algorithm"`
	// Key is how the secret becomes the key. "text" takes its bytes as they are.
	Key string `yaml:"key"`
	// Signs is the template of the signed bytes: "{{timestamp}}.{{body}}".
	Signs string `yaml:"signs"`
	// Encoding of the digest: "hex" or "base64".
	Encoding string `yaml:"encoding"`
	Header   string `yaml:"header"`
	// Value is the header's template: "t={{timestamp}},{{signatures}}".
	Value string `yaml:"value"`
	// Item is the template of one signature in that list: "v1={{digest}}".
	Item      string `yaml:"item"`
	Separator string `yaml:"separator"`
	// KeyID is the template behind the {{key_id}} placeholder.
	KeyID string `yaml:"key_id"`
	// Tolerance is nil where no timestamp is signed.
	Tolerance *Tolerance `yaml:"tolerance"`
	// Rotation is nil where two secrets never sign together.
	Rotation *Rotation `yaml:"rotation"`
	// NewSecret is the template of a minted secret: "whsec_{{hex:64}}".
	NewSecret string `yaml:"new_secret"`
	// TestSecret is public, and is used when none is given.
	TestSecret string `yaml:"test_secret"`
}

// Tolerance is how far a signed timestamp may be from the receiver's clock.
type Tolerance struct {
	Past   time.Duration `yaml:"past"`
	Future time.Duration `yaml:"future"`
}

// Rotation is how long the old secret goes on signing beside the new one.
type Rotation struct {
	Overlap    time.Duration `yaml:"overlap"`
	MaxOverlap time.Duration `yaml:"max_overlap"`
}

// Headers is a YAML mapping whose order is kept.
type Headers []Header

// Header is a name as it is spelled on the wire, and a template of its value.
type Header struct {
	Name, Value string
}

// Body is the part of a payload that all events share.
type Body struct {
	// Envelope wraps an event's data. The value "{{data}}" nests the data there;
	// under the key "..." it spreads the data's keys there.
	Envelope JSON `yaml:"envelope"`
	// EscapeHTML writes &, <, >, U+2028 and U+2029 as \u escapes.
	EscapeHTML bool `yaml:"escape_html"`
	// MaxBytes is the largest body that the provider sends; 0 if unpublished.
	MaxBytes int `yaml:"max_bytes"`
}

// Fields tells a receiver where to look. Each is a dotted path in the body, or
// "header:Name".
type Fields struct {
	// EventID is the key to dedupe on.
	EventID string `yaml:"event_id"`
	Type    string `yaml:"type"`
	// Time is when the event occurred.
	Time string `yaml:"time"`
	// Order grows from one event on a resource to the next.
	Order string `yaml:"order"`
}

// Resource is a kind of thing that events are about.
type Resource struct {
	// NewID is the template of a new id: "int_{{hex:20}}".
	NewID string `yaml:"new_id"`
	// ID and State are dotted paths in the body.
	ID    string `yaml:"id"`
	State string `yaml:"state"`
	// Read is nil where the provider's API cannot be asked for one by its id.
	Read *Read `yaml:"read"`
}

// Read is the GET route that gives a resource's true state.
type Read struct {
	// Path holds {{resource}}: "/v1/orders/{{resource}}".
	Path string `yaml:"path"`
	// State is a dotted path in the answer.
	State string `yaml:"state"`
}

// Event is one entry of the provider's catalogue.
type Event struct {
	// Name is the event's type. Several entries of one type are told apart by a
	// suffix: "placement.status_changed/paid".
	Name string `yaml:"name"`
	// Resource is a key of Resources, or empty for an event about nothing.
	Resource string `yaml:"resource"`
	Data     JSON   `yaml:"data"`
}

// Shape is another documented form that events may take.
type Shape struct {
	Name string `yaml:"name"`
	// Events holds globs over event types. Left out, it means every event that
	// has one of the paths.
	Events []string `yaml:"events"`
	// Drop and Set touch only the paths that an event has.
	Drop []string        `yaml:"drop"`
	Set  map[string]JSON `yaml:"set"`
}

// Probes names the body paths that checks vary or look for. Of Text and
// OpenEnum, the first path that an event has is used.
type Probes struct {
	// Text holds free-text fields.
	Text []string `yaml:"text"`
	// OpenEnum holds fields that may gain values and do not decide the effect.
	OpenEnum []string `yaml:"open_enum"`
	// Plain replaces values that parsing and re-serialising would respell, such
	// as 7500.0, so that only the raw-body check meets them.
	Plain map[string]JSON `yaml:"plain"`
	// Personal holds the fields that name a person, and so belong in no log.
	Personal []string `yaml:"personal"`
}

// Retries is the ladder.
type Retries struct {
	// Waits count from the end of the attempt before. There is one attempt more
	// than there are waits.
	Waits []time.Duration `yaml:"waits"`
	// Jitter spreads each wait evenly by this fraction, both ways.
	Jitter float64 `yaml:"jitter"`
	Grid   *Grid   `yaml:"grid"`
	// Serial makes one attempt at a time across all endpoints, so that a slow one
	// holds up the rest.
	Serial bool `yaml:"serial"`
	// KeepsURL sends every attempt to the URL that the delivery was made for,
	// though its endpoint has moved since.
	KeepsURL bool `yaml:"keeps_url"`
}

// Grid is a polling job: an attempt leaves on its first run at or after the
// due time. Runs fall on multiples of Every.
type Grid struct {
	Every       time.Duration `yaml:"every"`
	FromAttempt int           `yaml:"from_attempt"`
	// Batch is the most attempts that one run makes, and 0 for no limit.
	Batch int `yaml:"batch"`
}

// Statuses sorts answers. A pattern is a status ("410") or a class ("4xx"),
// and a status beats a class. Whatever no list names is retried.
type Statuses struct {
	Success []string `yaml:"success"`
	Retry   []string `yaml:"retry"`
	// Permanent answers end the delivery.
	Permanent []string `yaml:"permanent"`
	// Disable answers end the delivery and disable the endpoint.
	Disable []string `yaml:"disable"`
}

// Redirects says which are followed. 307 and 308 repeat the request; any other
// becomes a GET with no body.
type Redirects struct {
	Follow []int `yaml:"follow"`
	// MaxRequests counts the first request too.
	MaxRequests int `yaml:"max_requests"`
}

// Disabling says when the provider gives an endpoint up.
type Disabling struct {
	// ExhaustedInARow is 0 where endpoints are never disabled so.
	ExhaustedInARow int `yaml:"exhausted_in_a_row"`
	// RecordSkipped keeps a "skipped" delivery for each event that an inactive
	// endpoint misses, and skips its queued ones too.
	RecordSkipped bool `yaml:"record_skipped"`
}

// Replay is the provider's manual redelivery.
type Replay struct {
	// From lists the delivery states that can be replayed: "pending",
	// "succeeded", "failed", "exhausted" or "skipped".
	From []string `yaml:"from"`
	// NewDelivery gives the replay a new delivery id and a whole ladder.
	// Otherwise it is one more attempt of the same delivery.
	NewDelivery bool `yaml:"new_delivery"`
}

// FanOut is the copy of each event that goes to a partner's endpoint. It is
// left out when both endpoints have the same URL.
type FanOut struct {
	// Adds is an object whose keys go into the partner's body, ahead of the key
	// Before, or last if the body has no such key.
	Adds       JSON   `yaml:"adds"`
	Before     string `yaml:"before"`
	KeyID      string `yaml:"key_id"`
	TestSecret string `yaml:"test_secret"`
}

// URLRules is what the provider demands of an endpoint's URL.
type URLRules struct {
	HTTPSOnly bool `yaml:"https_only"`
	// Ports is empty where any will do.
	Ports      []int `yaml:"ports"`
	NoUserinfo bool  `yaml:"no_userinfo"`
	// Refuse lists address classes: "loopback", "private", "link-local",
	// "cgnat", "metadata", "reserved" or "multicast".
	Refuse []string `yaml:"refuse"`
	// DropSilently makes a broken rule at send time drop the delivery, where it
	// would otherwise be a failed attempt.
	DropSilently bool `yaml:"drop_silently"`
}

// Vector is a known answer of the signing scheme.
type Vector struct {
	Secret     string `yaml:"secret"`
	DeliveryID string `yaml:"delivery_id"`
	Timestamp  string `yaml:"timestamp"`
	Body       string `yaml:"body"`
	// Signature is the whole value of the signature header.
	Signature string `yaml:"signature"`
}

// Provenance marks values by their dotted path in the file, such as
// "retries.jitter" or "events.invoice.paid". The longest marked prefix
// decides, and an unmarked value counts as assumed.
type Provenance struct {
	// Checked is the date on which the sources were read.
	Checked    string   `yaml:"checked"`
	Sources    []string `yaml:"sources"`
	Documented []string `yaml:"documented"`
	// FromSource holds what was read in the provider's own code.
	FromSource []string `yaml:"from_source"`
	// Assumed gives the reason for each reading.
	Assumed map[string]string `yaml:"assumed"`
}
