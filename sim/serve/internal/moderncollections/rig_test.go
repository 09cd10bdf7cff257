package moderncollections_test

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"strconv"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"github.com/tidwall/gjson"

	"github.com/hookassay/hookassay/sim/serve"
	"github.com/hookassay/hookassay/sim/serve/internal/servetest"
)

const (
	creditorHistory = "/v1/settings/webhook-deliveries"
	partnerHistory  = "/v1/partner/webhook-deliveries"
)

type rig struct {
	*servetest.Rig
	*WithT
}

func start(t *testing.T, o serve.Options) rig {
	t.Parallel()
	return rig{servetest.Start(t, "moderncollections", o), NewWithT(t)}
}

// must makes a call that has to get this status.
func (r rig) must(status int, method, path, body string) gjson.Result {
	return r.Rig.Expect(status, method, path, body)
}

func (r rig) check(actual any) Assertion { return r.WithT.Expect(actual) }

func (r rig) setCreditor(url string) (secret string) {
	return r.must(200, "PATCH", "/v1/settings", fmt.Sprintf(`{"webhook_url": %q}`, url)).Get("webhook_secret").Str
}

func (r rig) setPartner(url string) (secret string) {
	return r.must(200, "PATCH", "/v1/partner", fmt.Sprintf(`{"outbound_webhook_url": %q}`, url)).Get("webhook_secret").Str
}

func (r rig) place(callbackURL string) gjson.Result {
	return r.must(201, "POST", "/v1/placements", fmt.Sprintf(`{"callback_url": %q}`, callbackURL))
}

// emit sends the default event, about a fresh placement if none is named.
func (r rig) emit(placementID string) gjson.Result {
	emitted := r.must(202, "POST", "/_sim/events", fmt.Sprintf(`{"resource": %q}`, placementID))
	r.Advance("0s")
	return emitted
}

func (r rig) key(kind string) string {
	return r.must(201, "POST", "/_sim/keys", fmt.Sprintf(`{"kind": %q}`, kind)).Get("key").Str
}

func (r rig) refuses(status int, path, reason string) {
	r.check(r.must(status, "POST", path, "").Raw).To(MatchJSON(fmt.Sprintf(`{"reason": %q}`, reason)))
}

// verified checks each request as the provider's page says, with none of the sender's code.
func (r rig) verified(receiver *servetest.Receiver, secret string) []servetest.Request {
	requests := receiver.Requests()
	for _, request := range requests {
		stamp := request.Header.Get("X-Webhook-Timestamp")
		mac := hmac.New(sha256.New, []byte(secret))
		fmt.Fprintf(mac, "%s.%s", stamp, request.Body)
		r.check(request.Header.Get("X-Signature")).To(Equal(hex.EncodeToString(mac.Sum(nil))))
		r.WithT.Expect(strconv.ParseInt(stamp, 10, 64)).To(BeNumerically("~", time.Now().Unix(), 300))
	}
	return requests
}

func texts(list gjson.Result) (all []string) {
	for _, each := range list.Array() {
		all = append(all, each.String())
	}
	return all
}
