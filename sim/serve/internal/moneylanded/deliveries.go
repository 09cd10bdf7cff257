package moneylanded

import (
	"math"
	"net/http"
	"strconv"
	"time"

	"golang.org/x/time/rate"

	"github.com/hookassay/hookassay/sim"
	"github.com/hookassay/hookassay/sim/serve/internal/api"
)

// defaultSendsPerMinute is assumed: the provider gives no figure.
const defaultSendsPerMinute = 10

func perMinute(n int) *rate.Limiter {
	return rate.NewLimiter(rate.Limit(float64(n)/time.Minute.Seconds()), n)
}

type delivery struct {
	ID             string    `json:"delivery_id"`
	Event          string    `json:"event"`
	EventID        string    `json:"event_id"`
	Status         sim.State `json:"status"`
	Attempts       int       `json:"attempts"`
	ResponseStatus int       `json:"last_response_status,omitempty"`
	Failure        string    `json:"last_error,omitempty"`
	Created        int64     `json:"created_at"`
	NextAttempt    int64     `json:"next_attempt_at,omitempty"`
}

type deliveries struct {
	Deliveries []delivery `json:"deliveries"`
	Total      int        `json:"total"`
}

func describe(d sim.Delivery) delivery {
	row := delivery{
		ID: d.ID, Event: d.Event.Type, EventID: d.Event.ID, Status: d.State,
		Attempts: len(d.Attempts), Created: d.Created.Unix(),
	}
	if row.Attempts > 0 {
		last := d.Attempts[row.Attempts-1].Response()
		row.ResponseStatus, row.Failure = last.Status, string(last.Failure)
	}
	if !d.Due.IsZero() {
		row.NextAttempt = d.Due.Unix()
	}
	return row
}

func neverLanded(d *sim.Delivery) bool { return d.State != sim.Succeeded }

func (d *dialect) listDeliveries(r *api.Request) (api.Answer, error) {
	offset, limit, err := readPage(r)
	if err != nil {
		return api.Answer{}, err
	}
	page, total := d.host.Sender.Find(sim.Query{Match: neverLanded, NewestFirst: true, Offset: offset, Limit: limit})
	answer := deliveries{make([]delivery, len(page)), total}
	for i, each := range page {
		answer.Deliveries[i] = describe(each)
	}
	return api.Answer{Body: answer}, nil
}

func (d *dialect) sendAgain(r *api.Request) (api.Answer, error) {
	outcome, err := d.Replay(r, r.PathValue("id"))
	if err != nil {
		return api.Answer{}, err
	}
	return api.Answer{Body: describe(outcome)}, nil
}

// Replay makes one attempt now at a delivery that has not succeeded.
func (d *dialect) Replay(r *api.Request, deliveryID string) (sim.Delivery, error) {
	found, ok := d.host.Sender.Delivery(deliveryID)
	if !ok {
		return sim.Delivery{}, api.Errorf(http.StatusNotFound, "delivery_not_found", "no delivery has this id")
	}
	if !neverLanded(&found) {
		return sim.Delivery{}, api.Errorf(http.StatusConflict, "delivery_settled", "the delivery got a 2xx, so it can never be sent again")
	}
	if err := d.admitSend(r); err != nil {
		return sim.Delivery{}, err
	}
	return d.host.Sender.ReplayNow(r.Context(), deliveryID)
}

// admitSend counts one press of the button against the limit, in virtual time.
func (d *dialect) admitSend(r *api.Request) error {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	if !d.sending() {
		return api.Errorf(http.StatusConflict, "webhook_url_unset", "there is nowhere to send it; set webhook_url with PATCH /v1/settings")
	}
	now := d.host.Sender.Now()
	if d.sendLimit.AllowN(now, 1) {
		return nil
	}
	wait := int(math.Ceil((1 - d.sendLimit.TokensAt(now)) / float64(d.sendLimit.Limit())))
	r.AnswerHeader.Set("Retry-After", strconv.Itoa(wait))
	return api.Errorf(http.StatusTooManyRequests, "rate_limited",
		"the limit is %d a minute; let %d s pass on the virtual clock, or raise send_again_per_minute with PATCH /v1/settings", d.sendLimit.Burst(), wait)
}
