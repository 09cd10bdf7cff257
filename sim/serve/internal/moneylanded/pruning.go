package moneylanded

import (
	"time"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"github.com/hookassay/hookassay/sim"
)

// payerRetention is how long a parked credit keeps its payerKeys.
const payerRetention = 90 * 24 * time.Hour

var payerKeys = []string{"payer_vpa", "payer_name"}

func pruned(e *sim.Event, now time.Time) bool {
	return e.Resource.Kind == creditKind && now.Sub(e.Time) >= payerRetention
}

// Sweep notes the time for the resource reads, which cannot ask the sender.
func (d *dialect) Sweep(now time.Time) { d.now.Store(&now) }

// Rewrite nulls the payer in an attempt at an old credit's delivery.
func (d *dialect) Rewrite(m *sim.Message, now time.Time) {
	if !pruned(m.Event, now) {
		return
	}
	for _, key := range payerKeys {
		if path := "credit." + key; gjson.GetBytes(m.Body, path).Exists() {
			m.Body, _ = sjson.SetRawBytes(m.Body, path, []byte("null")) // cannot fail at a path that exists
		}
	}
}
