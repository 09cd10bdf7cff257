package moderncollections

import (
	"maps"
	"net/http"

	"github.com/hookassay/hookassay/sim"
	"github.com/hookassay/hookassay/sim/serve/internal/api"
)

// maxCallbacks caps the placements that have a callback_url.
const maxCallbacks = 10_000

// callbacks holds the placements' own URLs, with one endpoint for each URL.
type callbacks struct {
	byPlacement, byURL map[string]*callback
}

type callback struct {
	url        string
	endpoint   *sim.Endpoint
	placements int
}

func newCallbacks() callbacks {
	return callbacks{map[string]*callback{}, map[string]*callback{}}
}

func (c callbacks) add(h *api.Host, placementID, url, secret string) error {
	if len(c.byPlacement) >= maxCallbacks {
		c.dropForgotten(h)
	}
	if len(c.byPlacement) >= maxCallbacks {
		return api.Errorf(http.StatusServiceUnavailable, "", "%d placements have a callback_url, which is the limit; use webhook_url or restart the server", maxCallbacks)
	}
	if c.byURL[url] == nil {
		// Only Dispatch knows which events are this URL's.
		endpoint, err := h.Sender.AddEndpoint(sim.Endpoint{URL: url, Secrets: []string{secret}, Accepts: func(*sim.Event) bool { return false }})
		if err != nil {
			return refusedURL(err)
		}
		c.byURL[url] = &callback{url: url, endpoint: endpoint}
	}
	c.byURL[url].placements++
	c.byPlacement[placementID] = c.byURL[url]
	return nil
}

// dropForgotten lets go of the placements that the sender's cap has dropped.
// Dropping any other would send its next event to the wrong URL.
func (c callbacks) dropForgotten(h *api.Host) {
	maps.DeleteFunc(c.byPlacement, func(id string, to *callback) bool {
		if _, known := h.Ledger.Latest(id); known {
			return false
		}
		if to.placements--; to.placements == 0 {
			h.Sender.Remove(to.endpoint)
			delete(c.byURL, to.url)
		}
		return true
	})
}

func (c callbacks) signWith(sender *sim.Sender, secret string) error {
	for _, to := range c.byURL {
		if err := sender.Update(to.endpoint, func(e *sim.Endpoint) { e.Secrets = []string{secret} }); err != nil {
			return err
		}
	}
	return nil
}
