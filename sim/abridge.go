package sim

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"time"

	"github.com/hookassay/hookassay/sim/wire"
)

// MaxKeptAnswer is how many bytes a Sender keeps of an answer's body, and of its headers.
const MaxKeptAnswer = 2 << 10

// abridgeLatest shrinks the attempt just recorded. A retry is much like the
// first attempt and its answer much like the endpoint's last, so it keeps only
// how its request differs, and shares the answer.
func (d *Delivery) abridgeLatest() {
	a, first := &d.Attempts[len(d.Attempts)-1], d.Attempts[0].Hops[0].Request
	for i := range a.Hops {
		trimAnswer(&a.Hops[i].Response)
	}
	if len(a.Hops) > 1 {
		return
	}
	hop, last := &a.Hops[0], &d.Endpoint.lastAnswer
	if *last == nil || !sameAnswer((*last)[0].Response, hop.Response) {
		*last = []Hop{{&wire.Request{Method: hop.Request.Method}, hop.Response}}
	}
	latency := hop.Response.Latency
	hop.Response = (*last)[0].Response
	hop.Response.Latency = latency
	sameName := func(a, b wire.Header) bool { return a.Name == b.Name }
	if a.Number == 1 || !slices.EqualFunc(first.Headers, hop.Request.Headers, sameName) {
		return
	}
	changes := binary.AppendUvarint(make([]byte, 0, 256), uint64(latency))
	changes = appendChange(changes, first.URL, hop.Request.URL)
	for i, header := range hop.Request.Headers {
		changes = appendChange(changes, first.Headers[i].Value, header.Value)
	}
	a.changes, a.Hops = string(appendChange(changes, first.Body, hop.Request.Body)), *last
}

// snapshot returns a copy with its attempts whole.
func (d *Delivery) snapshot() *Delivery {
	copied := *d
	copied.filing = filing{}
	copied.Attempts = slices.Clone(d.Attempts)
	for i := range copied.Attempts {
		if a := &copied.Attempts[i]; a.changes != "" {
			a.restore(d.Attempts[0].Hops[0].Request)
		}
	}
	return &copied
}

func (a *Attempt) restore(first *wire.Request) {
	changes, request, response := bytes.NewBufferString(a.changes), *first, a.Response()
	response.Latency = time.Duration(readNumber(changes))
	request.URL, request.Headers = applyChange(changes, first.URL), slices.Clone(first.Headers)
	for i, header := range first.Headers {
		request.Headers[i].Value = applyChange(changes, header.Value)
	}
	request.Body = applyChange(changes, first.Body)
	a.changes, a.Hops = "", []Hop{{&request, response}}
}

// appendChange writes how much of each end of from stays, and what goes between.
func appendChange[T string | []byte](changes []byte, from, to T) []byte {
	head, tail, shorter := 0, 0, min(len(from), len(to))
	for head < shorter && from[head] == to[head] {
		head++
	}
	for head+tail < shorter && from[len(from)-1-tail] == to[len(to)-1-tail] {
		tail++
	}
	between := to[head : len(to)-tail]
	for _, n := range []int{head, tail, len(between)} {
		changes = binary.AppendUvarint(changes, uint64(n))
	}
	return append(changes, between...)
}

func applyChange[T string | []byte](changes *bytes.Buffer, from T) T {
	head, tail := int(readNumber(changes)), int(readNumber(changes))
	between := changes.Next(int(readNumber(changes)))
	if len(between) == 0 && head+tail == len(from) {
		return from
	}
	return T(slices.Concat([]byte(from[:head]), between, []byte(from[len(from)-tail:])))
}

func readNumber(changes *bytes.Buffer) uint64 {
	n, _ := binary.ReadUvarint(changes) // abridgeLatest wrote it
	return n
}

func sameAnswer(a, b wire.Response) bool {
	return a.Status == b.Status && a.Failure == b.Failure && bytes.Equal(a.Body, b.Body) &&
		maps.EqualFunc(a.Headers, b.Headers, slices.Equal) && fmt.Sprint(a.Err) == fmt.Sprint(b.Err)
}

// trimAnswer copies what it keeps, so that the rest can be freed.
func trimAnswer(r *wire.Response) {
	r.Body = bytes.Clone(r.Body[:min(len(r.Body), MaxKeptAnswer)])
	size := func(name string) int {
		n := 0
		for _, value := range r.Headers[name] {
			n += len(name) + len(value)
		}
		return n
	}
	total := 0
	for name := range r.Headers {
		total += size(name)
	}
	if total <= MaxKeptAnswer {
		return
	}
	kept, room := http.Header{}, MaxKeptAnswer
	for _, name := range slices.Sorted(maps.Keys(r.Headers)) {
		if n := size(name); n <= room {
			kept[name], room = slices.Clone(r.Headers[name]), room-n
		}
	}
	r.Headers = kept
}
