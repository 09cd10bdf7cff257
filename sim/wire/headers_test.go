package wire

import (
	"reflect"
	"slices"
	"testing"
)

func TestHeadersMatchInAnyCase(t *testing.T) {
	original := Headers{{"A", "1"}, {"x-Id", "2"}, {"B", "3"}, {"X-ID", "4"}}
	before, h := slices.Clone(original), original
	h.Set("X-id", "5")
	h.Set("C", "6")
	h.Del("a")
	if want := (Headers{{"x-Id", "5"}, {"B", "3"}, {"C", "6"}}); !slices.Equal(h, want) || h.Get("b") != "3" || h.Get("A") != "" {
		t.Errorf("got %v, want %v", h, want)
	}
	if !slices.Equal(original, before) {
		t.Errorf("a slice that shared the array became %v", original)
	}
}

func TestCloneSharesNothingWritable(t *testing.T) {
	build := func() *Request {
		return &Request{Headers: Headers{{"A", "1"}}, Body: []byte("a"), Manner: Manner{Splits: []int{1}}}
	}
	original := build()
	clone := original.Clone()
	if !reflect.DeepEqual(clone, original) {
		t.Errorf("the clone is %+v", clone)
	}
	clone.Headers[0].Value, clone.Body[0], clone.Manner.Splits[0] = "2", 'b', 2
	if !reflect.DeepEqual(original, build()) {
		t.Errorf("the original became %+v", original)
	}
}
