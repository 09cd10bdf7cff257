package moderncollections_test

import (
	"net/http"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/hookassay/hookassay/sim/serve"
	"github.com/hookassay/hookassay/sim/serve/internal/servetest"
)

func TestAnEventStartsFromWhereItsPlacementStands(t *testing.T) {
	rig := servetest.Start(t, "moderncollections", serve.Options{})
	placement := rig.Expect(http.StatusCreated, "POST", "/v1/placements", `{"invoice_number":"I-1","callback_url":"`+rig.Receiver().URL+`"}`)
	emitted := rig.Expect(http.StatusAccepted, "POST", "/_sim/events", `{"resource":"`+placement.Get("placement_id").Str+`"}`)
	rig.Advance("0s")
	_, delivery := rig.Call("GET", "/_sim/deliveries/"+emitted.Get("delivery_id").Str, "")
	body := gjson.Parse(delivery.Get("exchanges.0.request_body").Str)
	if body.Get("previous_status").Str != "pending_enrichment" || body.Get("facts.invoice_number").Str != "I-1" {
		t.Errorf("got %s", body.Raw)
	}
}
