package wire

import (
	"context"
	"net/http"
)

// HTTP returns the request in the form that an http.Client or an http.Handler takes.
func (r *Request) HTTP(ctx context.Context) (*http.Request, error) { return httpRequest(ctx, r) }
