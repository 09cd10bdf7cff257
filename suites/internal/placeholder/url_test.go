package placeholder

import "testing"

func TestAnIDStaysOnePathSegment(t *testing.T) {
	got := Values{Resource: "a/b c&{seconds}", Seconds: -5}.FillURL("http://h/{resource}?id={resource}&s={seconds}")
	if want := "http://h/a%2Fb%20c%26%7Bseconds%7D?id=a%2Fb%20c%26%7Bseconds%7D&s=-5"; got != want {
		t.Errorf("got %s", got)
	}
}
