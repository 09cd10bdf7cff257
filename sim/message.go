package sim

import (
	"cmp"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/hookassay/hookassay/sim/internal/template"
	"github.com/hookassay/hookassay/sim/wire"
)

var encoders = map[string]func([]byte) string{
	"hex":    hex.EncodeToString,
	"base64": base64.StdEncoding.EncodeToString,
}

// Message is one attempt before it is signed. Any field may be edited, which is
// how a forgery or an odd payload is made.
type Message struct {
	URL        string
	Event      *Event
	DeliveryID string
	// Attempt counts from 1.
	Attempt int
	// Timestamp is the signed time, in Unix seconds.
	Timestamp string
	Body      []byte
	// Secrets each sign, in this order.
	Secrets []string
	KeyID   string
	// Digests, if not nil, are sent in place of the true, encoded digests.
	Digests []string
}

// Draft returns the next attempt of a delivery, unsigned. Its timestamp is
// signedAt, or a second past that of the attempt before if that is later:
// attempts that are hours apart in virtual time must not share a signature.
func (p *Provider) Draft(d *Delivery, signedAt time.Time) *Message {
	m := &Message{
		URL:        d.Endpoint.URL,
		Event:      d.Event,
		DeliveryID: d.ID,
		Attempt:    len(d.Attempts) + 1,
		Timestamp:  strconv.FormatInt(d.nextTimestamp(signedAt), 10),
		Secrets:    slices.Clone(d.Endpoint.Secrets),
	}
	if p.contract.Retries.KeepsURL {
		m.URL = cmp.Or(d.URL, m.URL)
	}
	if p.contract.Signing.Rotation == nil && len(m.Secrets) > 1 {
		m.Secrets = m.Secrets[:1]
	}
	values := m.values()
	m.Body = d.Event.body.Append(nil, &values)
	keyID := p.templates.keyID
	if fanOut := p.contract.FanOut; fanOut != nil && d.Endpoint.Partner {
		m.Body = insertMembers(m.Body, d.Event.partnerAdds, fanOut.Before)
		keyID = p.templates.partnerKeyID
	}
	m.KeyID = keyID.Text(&values)
	return m
}

func (d *Delivery) nextTimestamp(signedAt time.Time) int64 {
	for _, attempt := range slices.Backward(d.Attempts) {
		if last, err := strconv.ParseInt(attempt.Timestamp, 10, 64); err == nil {
			return max(signedAt.Unix(), last+1)
		}
	}
	return signedAt.Unix()
}

func (m *Message) values() template.Values {
	v := m.Event.values()
	v.DeliveryID, v.Attempt, v.Timestamp, v.Body, v.KeyID = m.DeliveryID, m.Attempt, m.Timestamp, m.Body, m.KeyID
	return v
}

// Digest returns the message's signature under one secret, not yet encoded.
func (p *Provider) Digest(m *Message, secret string) []byte {
	const roomForPrefix = 64
	values := m.values()
	mac := hmac.New(sha256.New, []byte(secret))
	mac.Write(p.templates.signs.Append(make([]byte, 0, len(m.Body)+roomForPrefix), &values))
	return mac.Sum(nil)
}

// Encode spells a digest as the signature header does.
func (p *Provider) Encode(digest []byte) string {
	return encoders[p.contract.Signing.Encoding](digest)
}

// Request signs a message and gives it its headers. The request shares the
// message's body.
func (p *Provider) Request(m *Message) *wire.Request {
	values := m.values()
	headers := make(wire.Headers, 0, len(p.contract.Headers)+1+len(p.options.Headers))
	for i, header := range p.contract.Headers {
		headers = append(headers, wire.Header{Name: header.Name, Value: p.templates.headers[i].Text(&values)})
	}
	headers = append(headers, wire.Header{Name: p.contract.Signing.Header, Value: p.signature(m, &values)})
	for _, extra := range p.options.Headers {
		headers.Set(extra.Name, extra.Value)
	}
	return &wire.Request{Method: http.MethodPost, URL: m.URL, Headers: headers, Body: m.Body}
}

// signature returns the value of the signature header.
func (p *Provider) signature(m *Message, values *template.Values) string {
	digests := m.Digests
	if digests == nil {
		for _, secret := range m.Secrets {
			digests = append(digests, p.Encode(p.Digest(m, secret)))
		}
	}
	var list []byte
	for i, digest := range digests {
		if i > 0 {
			list = append(list, p.contract.Signing.Separator...)
		}
		values.Digest = digest
		list = p.templates.signatureItem.Append(list, values)
	}
	values.Signatures = string(list)
	return p.templates.signatureValue.Text(values)
}
