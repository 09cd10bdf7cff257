package mobazha

import (
	"time"

	"github.com/hookassay/hookassay/sim"
	"github.com/hookassay/hookassay/sim/serve/internal/api"
)

const (
	defaultLimit = 50
	maxLimit     = 500

	retention  = 7 * 24 * time.Hour
	cleanEvery = time.Hour
)

// deliveryRow has no tags because the node's has none: its keys are capitalised.
type deliveryRow struct {
	ID          string
	EndpointID  string
	EventType   string
	Payload     string
	Status      string
	Attempts    int
	MaxAttempts int
	NextRetryAt *time.Time
	CreatedAt   time.Time
}

type deliveriesBody struct {
	Deliveries []deliveryRow `json:"deliveries"`
	Total      int           `json:"total"`
}

func statusOf(d *sim.Delivery) string {
	switch d.State {
	case sim.Pending:
		return "pending"
	case sim.Succeeded:
		return "success"
	default:
		return "failed"
	}
}

// nextRetryAt is the last retry that was scheduled, since the node never clears
// it. That is before the wait for the next poll.
func nextRetryAt(d *sim.Delivery, waits []time.Duration) *time.Time {
	retries := len(d.Attempts)
	if d.State != sim.Pending {
		retries--
	}
	if retries = min(retries, len(waits)); retries < 1 {
		return nil
	}
	failed := d.Attempts[retries-1]
	return new(failed.At.Add(failed.Took + waits[retries-1]).UTC())
}

func (d *dialect) listDeliveries(r *api.Request, w *webhook) (api.Answer, error) {
	// The node refuses no paging parameter: a bad one means the default.
	limit, err := r.Int("limit", defaultLimit)
	if err != nil || limit < 1 || limit > maxLimit {
		limit = defaultLimit
	}
	offset, err := r.Int("offset", 0)
	if err != nil || offset < 0 {
		offset = 0
	}
	query := sim.Query{Endpoint: w.endpoint, NewestFirst: true, Offset: offset, Limit: limit}
	if status := r.URL.Query().Get("status"); status != "" {
		query.Match = func(delivery *sim.Delivery) bool { return statusOf(delivery) == status }
	}
	found, total := d.Sender.Find(query)
	waits := d.Provider.Contract().Retries.Waits
	rows := make([]deliveryRow, len(found))
	for i, delivery := range found {
		rows[i] = deliveryRow{
			ID: delivery.ID, EndpointID: w.id, EventType: delivery.Event.Type, Payload: string(d.Provider.Body(delivery.Event)),
			Status: statusOf(&delivery), Attempts: len(delivery.Attempts), MaxAttempts: len(waits) + 1,
			NextRetryAt: nextRetryAt(&delivery, waits), CreatedAt: delivery.Created.UTC(),
		}
	}
	return wrapped(deliveriesBody{Deliveries: rows, Total: total}), nil
}

// Sweep is the node's hourly job, which goes by when a row was created, not settled.
func (d *dialect) Sweep(now time.Time) {
	run := now.Truncate(cleanEvery)
	if d.cleanedAt.Load() >= run.Unix() {
		return
	}
	cutoff := run.Add(-retention)
	d.Sender.Forget(func(delivery *sim.Delivery) bool { return delivery.Created.Before(cutoff) })
	d.cleanedAt.Store(run.Unix())
}
