package api

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"strconv"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// MaxBody is the longest body that a request may have, in bytes.
const MaxBody = 1 << 20

// Request is a call whose key is known.
type Request struct {
	*http.Request
	Key Key
	// AnswerHeader is sent with the answer, or with the error.
	AnswerHeader http.Header
}

// Decode reads the body as JSON, and an empty one as {}. Its errors are *Error.
func (r *Request) Decode(into any) error {
	body, err := r.readBody()
	if err != nil {
		return err
	}
	if len(bytes.TrimSpace(body)) == 0 {
		body = []byte("{}")
	}
	err = json.Unmarshal(body, into)
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		if mismatch.Field == "" {
			return Errorf(http.StatusBadRequest, "", "the body must be a JSON object")
		}
		return Errorf(http.StatusBadRequest, "", "%q cannot be a JSON %s", mismatch.Field, mismatch.Value)
	}
	if err != nil {
		return Errorf(http.StatusBadRequest, "", "the body is not valid JSON: %v", err)
	}
	return nil
}

func (r *Request) readBody() ([]byte, error) {
	if r.Body == nil {
		return nil, nil
	}
	// Windows tools put a byte order mark before a file's JSON.
	text := transform.NewReader(http.MaxBytesReader(nil, r.Body, MaxBody), unicode.BOMOverride(transform.Nop))
	body, err := io.ReadAll(text)
	if _, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return nil, TooLarge()
	}
	if err != nil {
		return nil, Errorf(http.StatusBadRequest, "", "the body could not be read: %v", err)
	}
	return body, nil
}

// TooLarge is the refusal of a body over MaxBody.
func TooLarge() *Error {
	return Errorf(http.StatusRequestEntityTooLarge, "", "the body is over the limit of %d MiB", MaxBody>>20)
}

// Int reads a query parameter that is a whole number, of either sign.
func (r *Request) Int(name string, fallback int) (int, error) {
	text := r.URL.Query().Get(name)
	if text == "" {
		return fallback, nil
	}
	n, err := strconv.Atoi(text)
	if err != nil {
		return 0, Errorf(http.StatusBadRequest, "", "%s must be a whole number", name)
	}
	return n, nil
}
