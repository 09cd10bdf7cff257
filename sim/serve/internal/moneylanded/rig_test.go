package moneylanded_test

import (
	"crypto/hmac"
	"crypto/sha256"
	"fmt"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"github.com/tidwall/gjson"

	"github.com/hookassay/hookassay/sim/serve"
	"github.com/hookassay/hookassay/sim/serve/internal/servetest"
)

// merchant has a receiver, which it has not registered yet.
type merchant struct {
	*servetest.Rig
	to *servetest.Receiver
	g  *WithT
}

func start(t *testing.T) (merchant, *WithT) {
	t.Parallel()
	rig, g := servetest.Start(t, "moneylanded", serve.Options{}), NewWithT(t)
	return merchant{rig, rig.Receiver(), g}, g
}

func (m merchant) setURL(url string) gjson.Result {
	return m.Expect(200, "PATCH", "/v1/settings", fmt.Sprintf(`{"webhook_url": %q}`, url))
}

func (m merchant) mint() string {
	return m.Expect(201, "POST", "/v1/settings/secret", "").Get("secret").Str
}

func (m merchant) configure() (secret string) {
	m.setURL(m.to.URL)
	return m.mint()
}

func (m merchant) emit(eventType string) gjson.Result {
	defer m.Advance("0s")
	return m.Expect(202, "POST", "/_sim/events", fmt.Sprintf(`{"type": %q}`, eventType))
}

func (m merchant) sendAgain(status int, deliveryID string) gjson.Result {
	return m.Expect(status, "POST", "/v1/deliveries/"+deliveryID+"/send_again", "")
}

// verify checks requests as the provider's page says, with none of the sender's code.
func (m merchant) verify(secret string, requests ...servetest.Request) {
	m.g.Expect(requests).NotTo(BeEmpty())
	for _, request := range requests {
		var stamp int64
		var digest []byte
		m.g.Expect(fmt.Sscanf(request.Header.Get("X-ML-Signature"), "t=%d,v1=%x", &stamp, &digest)).To(Equal(2))
		m.g.Expect(time.Unix(stamp, 0)).To(BeTemporally("~", time.Now(), 5*time.Minute))
		mac := hmac.New(sha256.New, []byte(secret))
		fmt.Fprintf(mac, "%d.%s", stamp, request.Body)
		m.g.Expect(digest).To(Equal(mac.Sum(nil)))
	}
}

func (m merchant) last() servetest.Request {
	requests := m.to.Requests()
	return requests[len(requests)-1]
}
