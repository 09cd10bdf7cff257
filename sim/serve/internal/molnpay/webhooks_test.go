package molnpay_test

import (
	"crypto/hmac"
	"crypto/sha256"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/hookassay/hookassay/sim/serve"
	"github.com/hookassay/hookassay/sim/serve/internal/servetest"
)

// expectSignedBy verifies the latest request by the page's recipe, with no code of the sender's.
func expectSignedBy(g Gomega, receiver *servetest.Receiver, secrets ...string) {
	requests := receiver.Requests()
	g.Expect(requests).NotTo(BeEmpty())
	last := requests[len(requests)-1]
	stamp, signatures, _ := strings.Cut(last.Header.Get("MolnPay-Signature"), ",")
	var want []string
	for _, secret := range secrets {
		mac := hmac.New(sha256.New, []byte(secret))
		fmt.Fprintf(mac, "%s.%s", strings.TrimPrefix(stamp, "t="), last.Body)
		want = append(want, fmt.Sprintf("v1=%x", mac.Sum(nil)))
	}
	g.Expect(strings.Split(signatures, ",")).To(Equal(want))
}

func TestTheSecretIsShownOnce(t *testing.T) {
	g, p := NewWithT(t), start(t)
	g.Expect(p.secret).To(MatchRegexp(`^whsec_[0-9a-f]{64}$`))
	read := p.get(p.path)
	g.Expect(read.Get("[id,url,status,event_types,overlap_until]").Raw).
		To(MatchJSON(fmt.Sprintf(`[%q, %q, "active", [], null]`, p.id, p.receiver.URL)))
	g.Expect(column(p.get("/v1/webhooks"), "id")).To(Equal([]string{p.id}))
	g.Expect(read.Raw + p.get("/v1/webhooks").Raw + p.setStatus("paused").Raw).NotTo(ContainSubstring("secret"))
}

func TestARegisteredTargetIsAnEndpointLikeAnyOther(t *testing.T) {
	g, p := NewWithT(t), start(t)
	target := p.Receiver()
	g.Expect(p.Server.Register(target.URL, "chosen", false)).Error().NotTo(HaveOccurred())
	g.Expect(p.Server.Register(target.URL, "", true)).Error().To(MatchError(ContainSubstring("partner")))
	g.Expect(column(p.get("/v1/webhooks"), "url")).To(Equal([]string{p.receiver.URL, target.URL}))
	p.emitMany(1)
	p.Advance("0s")
	expectSignedBy(g, target, "chosen")
}

func TestSixteenEndpointsIsTheLimitUnderARace(t *testing.T) {
	g, p := NewWithT(t), start(t)
	body := fmt.Sprintf(`{"url": %q}`, p.receiver.URL)
	statuses := make([]int, 40)
	var callers sync.WaitGroup
	for i := range statuses {
		callers.Go(func() { statuses[i], _ = p.Call("POST", "/v1/webhooks", body) })
	}
	callers.Wait()
	counts := map[int]int{}
	for _, status := range statuses {
		counts[status]++
	}
	g.Expect(counts).To(Equal(map[int]int{http.StatusCreated: 15, http.StatusConflict: 25}))
	g.Expect(p.Expect(http.StatusConflict, "POST", "/v1/webhooks", body).Get("error.code").Str).To(Equal("endpoint_limit"))
	p.Expect(http.StatusNoContent, "DELETE", p.path, "")
	p.Expect(http.StatusCreated, "POST", "/v1/webhooks", body)
}

func TestTheFilterPassesItsTypesAndTests(t *testing.T) {
	g, p := NewWithT(t), start(t)
	picky := p.Receiver()
	created := p.Expect(http.StatusCreated, "POST", "/v1/webhooks",
		fmt.Sprintf(`{"url": %q, "description": "billing", "event_types": ["invoice.paid"]}`, picky.URL))
	g.Expect(created.Get("[description,event_types]").Raw).To(MatchJSON(`["billing", ["invoice.paid"]]`))
	path := "/v1/webhooks/" + created.Get("id").Str
	p.emit("deposit.confirmed")
	p.emit("invoice.paid")
	p.Expect(http.StatusAccepted, "POST", path+"/test", "")
	p.Expect(http.StatusOK, "PATCH", path, `{"event_types": []}`)
	p.emit("invoice.created")
	p.Advance("0s")
	var types []string
	for _, request := range picky.Requests() {
		types = append(types, request.Get("type").Str)
	}
	g.Expect(types).To(ConsistOf("invoice.paid", "endpoint.test", "invoice.created"))
	g.Expect(p.receiver.Requests()).To(HaveLen(3), "all but the other endpoint's test")
}

func TestAnUpdateIsAllOrNothing(t *testing.T) {
	g, p := NewWithT(t), start(t)
	moved, before := p.Receiver(), p.get(p.path).Raw
	p.Expect(http.StatusBadRequest, "PATCH", p.path, `{"url": "nonsense", "status": "paused", "description": "x", "event_types": ["x"]}`)
	p.Expect(http.StatusBadRequest, "PATCH", p.path, fmt.Sprintf(`{"url": %q, "status": "disabled"}`, moved.URL))
	g.Expect(p.get(p.path).Raw).To(Equal(before))

	updated := p.Expect(http.StatusOK, "PATCH", p.path, fmt.Sprintf(`{"url": %q, "description": "moved"}`, moved.URL))
	g.Expect(updated.Get("description").Str).To(Equal("moved"))
	p.emitMany(1)
	p.Advance("0s")
	g.Expect(p.receiver.Requests()).To(BeEmpty())
	expectSignedBy(g, moved, p.secret)
}

func TestATestEventIsRetriedAndSaysWhy(t *testing.T) {
	g, p := NewWithT(t), start(t)
	const diagnosis = "[status,attempts,response_status,response_body,error_detail]"
	p.receiver.SetStatus(http.StatusServiceUnavailable)
	id := p.Expect(http.StatusAccepted, "POST", p.path+"/test", "").Get("delivery_id").Str
	g.Expect(p.delivery(id).Get(diagnosis).Raw).To(MatchJSON(`["pending", 0, null, null, null]`))
	p.Advance("0s")
	g.Expect(p.delivery(id).Get(diagnosis).Raw).To(MatchJSON(`["pending", 1, 503, "", "the endpoint answered 503"]`))
	p.receiver.SetStatus(http.StatusOK)
	p.Advance("1m")
	g.Expect(p.delivery(id).Get(diagnosis).Raw).To(MatchJSON(`["succeeded", 2, 200, "", null]`))
	g.Expect(p.receiver.Requests()[1].Get("[type,delivery_id]").Raw).To(MatchJSON(fmt.Sprintf(`["endpoint.test", %q]`, id)))
	expectSignedBy(g, p.receiver, p.secret)
}

func TestAnAttemptWithNoAnswerHasOnlyADetail(t *testing.T) {
	g, p := NewWithT(t), start(t)
	p.Expect(http.StatusOK, "POST", "/_sim/trouble", `{"lost_acks": 1}`)
	id := p.emit("deposit.confirmed").Get("delivery_id").Str
	p.Advance("0s")
	g.Expect(p.delivery(id).Get("[status,response_status,response_body]").Raw).To(MatchJSON(`["pending", null, null]`))
	g.Expect(p.delivery(id).Get("error_detail").Str).NotTo(BeEmpty())
}

func TestBothSecretsSignUntilTheOverlapEnds(t *testing.T) {
	g, p := NewWithT(t), start(t)
	rotate := func(body string, overlap time.Duration) string {
		rotated := p.Expect(http.StatusOK, "POST", p.path+"/rotate_secret", body)
		g.Expect(rotated.Get("overlap_until").Time()).To(BeTemporally("~", p.Server.Sender().Now().Add(overlap), time.Millisecond))
		return rotated.Get("secret").Str
	}
	expectNextSignedBy := func(secrets ...string) {
		p.emitMany(1)
		p.Advance("0s")
		expectSignedBy(g, p.receiver, secrets...)
	}
	second := rotate("", 24*time.Hour)
	p.Advance("23h59m59s")
	expectNextSignedBy(second, p.secret)
	g.Expect(p.get(p.path).Raw).NotTo(ContainSubstring("secret"))
	p.Advance("1s")
	g.Expect(p.get(p.path).Get("overlap_until").Raw).To(Equal("null"))
	expectNextSignedBy(second)

	third := rotate(`{"overlap_hours": 168}`, 168*time.Hour)
	fourth := rotate(`{"overlap_hours": 0.5}`, 30*time.Minute)
	expectNextSignedBy(fourth, third)
	expectNextSignedBy(rotate(`{"overlap_hours": 0}`, 0))
}

func TestDeletingKeepsTheEvents(t *testing.T) {
	g, p := NewWithT(t), start(t)
	emitted := p.emit("deposit.confirmed")
	p.Expect(http.StatusNoContent, "DELETE", p.path, "")
	p.Advance(wholeLadder)
	g.Expect(p.receiver.Requests()).To(BeEmpty())
	p.Expect(http.StatusNotFound, "GET", p.path, "")
	p.Expect(http.StatusNotFound, "GET", "/v1/webhook_deliveries/"+emitted.Get("delivery_id").Str, "")
	g.Expect(column(p.get("/v1/events"), "id")).To(Equal([]string{emitted.Get("id").Str}))
	g.Expect(p.get("/v1/events/" + emitted.Get("id").Str + "/deliveries").Get("data").Raw).To(Equal("[]"))
}

func TestURLRulesRefuseALocalReceiver(t *testing.T) {
	rig := servetest.Start(t, "molnpay", serve.Options{URLRules: true})
	refusal := rig.Expect(http.StatusBadRequest, "POST", "/v1/webhooks", fmt.Sprintf(`{"url": %q}`, rig.Receiver().URL))
	NewWithT(t).Expect(refusal.Get("error.message").Str).To(ContainSubstring("https"))
}
