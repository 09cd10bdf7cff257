package template

import (
	"strconv"
	"time"
)

// Name is a value that the sender supplies.
type Name string

// The names that a template can be allowed to use.
const (
	EventID       Name = "event.id"
	EventType     Name = "event.type"
	EventTime     Name = "event.time"
	Sequence      Name = "sequence"
	Resource      Name = "resource"
	ResourceSince Name = "resource.since"
	DeliveryID    Name = "delivery.id"
	Attempt       Name = "attempt"
	Timestamp     Name = "timestamp"
	Body          Name = "body"
	KeyID         Name = "key_id"
	Digest        Name = "digest"
	Signatures    Name = "signatures"
)

// Values holds what each Name stands for in one rendering.
type Values struct {
	EventID, EventType string
	EventTime          time.Time
	Sequence           int64
	Resource           string
	ResourceSince      time.Time
	DeliveryID         string
	Attempt            int
	Timestamp          string
	Body               []byte
	KeyID              string
	Digest, Signatures string
}

// kind is the type of a value, which is known when a template is compiled.
type kind int

const (
	textKind kind = iota
	// jsonKind is a number, or any other JSON that is not a string.
	jsonKind
	timeKind
)

// value holds a time if it is of timeKind, and otherwise text.
type value struct {
	text string
	time time.Time
}

var kinds = map[Name]kind{
	EventID: textKind, EventType: textKind, EventTime: timeKind, Sequence: jsonKind,
	Resource: textKind, ResourceSince: timeKind, DeliveryID: textKind, Attempt: jsonKind,
	Timestamp: textKind, Body: textKind, KeyID: textKind, Digest: textKind, Signatures: textKind,
}

func (v *Values) get(name Name) value {
	switch name {
	case EventID:
		return value{text: v.EventID}
	case EventType:
		return value{text: v.EventType}
	case EventTime:
		return value{time: v.EventTime}
	case Sequence:
		return value{text: strconv.FormatInt(v.Sequence, 10)}
	case Resource:
		return value{text: v.Resource}
	case ResourceSince:
		return value{time: v.ResourceSince}
	case DeliveryID:
		return value{text: v.DeliveryID}
	case Attempt:
		return value{text: strconv.Itoa(v.Attempt)}
	case Timestamp:
		return value{text: v.Timestamp}
	case Body:
		return value{text: string(v.Body)}
	case KeyID:
		return value{text: v.KeyID}
	case Digest:
		return value{text: v.Digest}
	case Signatures:
		return value{text: v.Signatures}
	}
	return value{}
}
