package sim

import (
	"context"
	"net/http"
	"slices"
	"strings"

	"github.com/hookassay/hookassay/sim/guard"
	"github.com/hookassay/hookassay/sim/wire"
)

// Headers that a redirect leaves behind, on the way to another host and with
// the body.
var (
	hostHeaders = []string{"Authorization", "Cookie", "Host"}
	bodyHeaders = []string{"Content-Encoding", "Content-Language", "Content-Length", "Content-Location", "Content-Type"}
)

// Hop is one request of an attempt, and its answer.
type Hop struct {
	Request  *wire.Request
	Response wire.Response
}

// Exchange sends a request, and follows the redirects that the provider
// follows. The contract's timeout covers all the hops, and there is at least one.
func (p *Provider) Exchange(ctx context.Context, r *wire.Request) []Hop {
	ctx, cancel := context.WithTimeout(ctx, p.contract.Timeout)
	defer cancel()
	var hops []Hop
	for r != nil {
		hop := Hop{Request: r, Response: p.options.Transport.Exchange(ctx, r)}
		hops = append(hops, hop)
		if !p.follows(hop.Response) || len(hops) >= p.contract.Redirects.MaxRequests {
			break
		}
		r = redirect(hop)
	}
	return hops
}

func (p *Provider) follows(r wire.Response) bool {
	return slices.Contains(p.contract.Redirects.Follow, r.Status) && r.Headers.Get("Location") != ""
}

func keepsBody(redirectStatus int) bool {
	return redirectStatus == http.StatusTemporaryRedirect || redirectStatus == http.StatusPermanentRedirect
}

// redirect returns the request that a hop's answer asks for, or nil if its
// Location is no http or https URL.
func redirect(hop Hop) *wire.Request {
	from, err := guard.ParseURL(hop.Request.URL)
	if err != nil {
		return nil
	}
	to, err := from.Parse(hop.Response.Headers.Get("Location"))
	if err != nil {
		return nil
	}
	if _, err := guard.ParseURL(to.String()); err != nil {
		return nil
	}
	next := hop.Request.Clone()
	next.URL, next.Manner = to.String(), wire.Manner{}
	var dropped []string
	if !strings.EqualFold(from.Host, to.Host) {
		dropped = append(dropped, hostHeaders...)
	}
	if !keepsBody(hop.Response.Status) {
		next.Method, next.Body = http.MethodGet, nil
		dropped = append(dropped, bodyHeaders...)
	}
	for _, name := range dropped {
		next.Headers.Del(name)
	}
	return next
}
