package serve

import (
	"crypto/rand"
	"net/http"
	"sync"

	"github.com/hookassay/hookassay/sim"
	"github.com/hookassay/hookassay/sim/serve/internal/api"
	"github.com/hookassay/hookassay/sim/serve/internal/mobazha"
	"github.com/hookassay/hookassay/sim/serve/internal/moderncollections"
	"github.com/hookassay/hookassay/sim/serve/internal/molnpay"
	"github.com/hookassay/hookassay/sim/serve/internal/moneylanded"
)

// knownAPI is a provider whose management API is written.
type knownAPI struct {
	newDialect func(*api.Host) api.Dialect
	// takesBasic allows the key as the password of HTTP Basic authentication.
	takesBasic bool
}

// knownAPIs is by the contract's name.
var knownAPIs = map[string]knownAPI{
	"mobazha":           {newDialect: mobazha.New, takesBasic: true},
	"moderncollections": {newDialect: moderncollections.New},
	"molnpay":           {newDialect: molnpay.New},
	"moneylanded":       {newDialect: moneylanded.New},
}

func apiOf(contractName string) knownAPI {
	if known, ok := knownAPIs[contractName]; ok {
		return known
	}
	return knownAPI{newDialect: func(h *api.Host) api.Dialect { return &routeless{host: h} }}
}

// maxRoutelessEndpoints is our own limit, where no provider's is known.
const maxRoutelessEndpoints = 100

// routeless is the dialect of a contract with no known API.
type routeless struct {
	host        *api.Host
	registering sync.Mutex
}

func (*routeless) Routes() []api.Route { return nil }

func (*routeless) ErrorBody(e *api.Error) any { return map[string]string{"error": e.Message} }

func (d *routeless) Register(url, secret string, partner bool) (*sim.Endpoint, error) {
	d.registering.Lock()
	defer d.registering.Unlock()
	if len(d.host.Sender.Endpoints()) >= maxRoutelessEndpoints {
		return nil, api.Errorf(http.StatusConflict, "", "there are %d endpoints already, which is the limit", maxRoutelessEndpoints)
	}
	endpoint := sim.Endpoint{ID: "ep_" + rand.Text(), URL: url, Partner: partner}
	if secret != "" {
		endpoint.Secrets = []string{secret}
	}
	return d.host.Sender.AddEndpoint(endpoint)
}

func (d *routeless) Dispatch(e *sim.Event) []*sim.Delivery { return d.host.Sender.Emit(e) }

func (d *routeless) Replay(r *api.Request, deliveryID string) (sim.Delivery, error) {
	return d.host.Sender.ReplayNow(r.Context(), deliveryID)
}

func (d *routeless) NewKey(string, []string) (string, api.Key, error) {
	return "", api.Key{}, api.Errorf(http.StatusBadRequest, "", "%s has no API, so it has no lesser keys", d.host.Provider.Contract().Title)
}
