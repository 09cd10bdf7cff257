package wire

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/hookassay/hookassay/sim/guard"
)

// Clone returns a copy that shares only the Barrier with r.
func (r *Request) Clone() *Request {
	clone := *r
	clone.Headers = slices.Clone(r.Headers)
	clone.Body = bytes.Clone(r.Body)
	clone.Manner.Splits = slices.Clone(r.Manner.Splits)
	return &clone
}

// head is all of a request that comes before its body, checked and complete.
type head struct {
	method  string
	url     *url.URL
	headers Headers
}

func newHead(r *Request) (head, error) {
	u, err := guard.ParseURL(r.URL)
	if err != nil {
		return head{}, err
	}
	// The parser lets through a space in the query, which would end the request target.
	u.RawQuery = strings.ReplaceAll(u.RawQuery, " ", "%20")
	h := head{method: cmp.Or(r.Method, http.MethodPost), url: u}
	if r.Headers.index("Host") < 0 {
		h.headers = Headers{{"Host", u.Host}}
	}
	h.headers = append(h.headers, r.Headers...)
	if u.User != nil && r.Headers.index("Authorization") < 0 {
		password, _ := u.User.Password()
		h.headers.Set("Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(u.User.Username()+":"+password)))
	}
	bodiless := len(r.Body) == 0 && (h.method == http.MethodGet || h.method == http.MethodHead)
	if !bodiless && r.Headers.index("Content-Length") < 0 {
		h.headers.Set("Content-Length", strconv.Itoa(len(r.Body)))
	}
	if r.Manner.LowerCase {
		for i := range h.headers {
			h.headers[i].Name = strings.ToLower(h.headers[i].Name)
		}
	}
	return h, h.validate()
}

// validate refuses text that would end its line or field and start another.
func (h head) validate() error {
	const breaks = "\r\n\x00"
	if strings.ContainsAny(h.method, breaks+" \t") {
		return fmt.Errorf("%q is not an HTTP method", h.method)
	}
	for _, header := range h.headers {
		if header.Name == "" || strings.ContainsAny(header.Name, breaks+" \t:") {
			return fmt.Errorf("%q is not a header name", header.Name)
		}
		if strings.ContainsAny(header.Value, breaks) {
			return fmt.Errorf("the value of the header %q holds a line break or NUL", header.Name)
		}
	}
	return nil
}

func (h head) bytes() []byte {
	text := fmt.Appendf(nil, "%s %s HTTP/1.1\r\n", h.method, h.url.RequestURI())
	for _, header := range h.headers {
		text = fmt.Appendf(text, "%s: %s\r\n", header.Name, header.Value)
	}
	return append(text, "\r\n"...)
}

// sentBody is as much of the body as the manner lets out.
func (r *Request) sentBody() []byte {
	if r.Manner.CutAt > 0 {
		return r.Body[:min(r.Manner.CutAt, len(r.Body))]
	}
	return r.Body
}
