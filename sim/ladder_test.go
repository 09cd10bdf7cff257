package sim_test

import (
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/jarcoal/httpmock"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/hookassay/hookassay/sim"
	"github.com/hookassay/hookassay/sim/wire"
)

const noJitter = "retries.jitter=0"

// steadyRig turns off MolnPay's jitter. The others must have none to begin with.
func steadyRig(name string) *rig {
	GinkgoHelper()
	if name == molnpay {
		return newRig(name, noJitter)
	}
	return newRig(name)
}

var _ = Describe("The ladder", func() {
	DescribeTable("against a receiver that fails at once", func(name string, seconds []float64) {
		r := steadyRig(name).answering(500)
		d := r.deliver()
		Expect(r.seconds()).To(Equal(seconds))
		Expect(d.State).To(Equal(sim.Exhausted))
		for i, attempt := range d.Attempts {
			Expect(attempt.Number).To(Equal(i + 1))
			Expect(attempt.At.Sub(start).Seconds()).To(Equal(seconds[i]))
		}
	},
		Entry(nil, molnpay, []float64{0, 30, 150, 450, 1350, 4950, 15750, 37350, 80550, 166950}),
		Entry(nil, mobazha, []float64{0, 30, 90, 210, 450}),
		Entry(nil, moderncollections, []float64{0, 60, 360, 2160, 9360}),
		Entry(nil, moneylanded, []float64{0, 1, 6, 300, 600, 1200}),
	)

	DescribeTable("counts each wait from the end of an attempt that took half a second", func(name string, seconds []float64) {
		r := steadyRig(name)
		r.on(hookURL, func(request *http.Request) (*http.Response, error) {
			r.passWallTime(500 * time.Millisecond)
			return status(500)(request)
		})
		r.deliver()
		Expect(r.seconds()).To(Equal(seconds))
	},
		Entry(nil, molnpay, []float64{0, 30.5, 151, 451.5, 1352, 4952.5, 15753, 37353.5, 80554, 166954.5}),
		Entry(nil, mobazha, []float64{0, 35, 100, 225, 470}),
		Entry(nil, moderncollections, []float64{0, 60.5, 361, 2161.5, 9362}),
		Entry(nil, moneylanded, []float64{0, 1.5, 7, 300, 600, 1500}),
	)

	DescribeTable("for an event that falls between two polls", func(name string, emitted time.Duration, seconds []float64) {
		r := newRig(name).answering(500)
		r.advance(emitted)
		r.deliver()
		Expect(r.seconds()).To(Equal(seconds))
	},
		Entry("holds even Mobazha's first attempt", mobazha, time.Second, []float64{5, 35, 95, 215, 455}),
		Entry("lets MoneyLanded's fourth catch a run", moneylanded, 264*time.Second, []float64{264, 265, 270, 300, 600, 1200}),
		Entry("lets MoneyLanded's fourth miss a run", moneylanded, 265*time.Second, []float64{265, 266, 271, 600, 900, 1500}),
	)

	It("spreads MolnPay's waits by a tenth, both ways, as the seed says", func() {
		times := func(seed int64) []float64 {
			r := bareRig(load(molnpay), sim.Options{Seed: seed}, sim.SenderOptions{}).withEndpoint().answering(500)
			r.deliver()
			return r.seconds()
		}
		got := times(7)
		var ratios []float64
		for i, wait := range []float64{30, 120, 300, 900, 3600, 10800, 21600, 43200, 86400} {
			ratios = append(ratios, (got[i+1]-got[i])/wait)
		}
		Expect(ratios).To(HaveEach(BeNumerically("~", 1, 0.1)))
		Expect(ratios).To(ContainElements(BeNumerically("<", 0.98), BeNumerically(">", 1.02)))
		Expect(times(7)).To(Equal(got))
		Expect(times(8)).NotTo(Equal(got))
	})

	It("signs by the wall clock, and never twice with one timestamp", func() {
		r := newRig(moderncollections).answering(500)
		r.emit()
		r.advance(time.Minute)
		r.passWallTime(time.Hour)
		r.drain()
		var stamps []string
		for _, request := range r.got {
			stamps = append(stamps, request.Header.Get("X-Webhook-Timestamp"))
		}
		Expect(stamps).To(Equal([]string{stamp(0), stamp(1), stamp(3600), stamp(3601), stamp(3602)}))
	})
})

var _ = Describe("The timeout", func() {
	DescribeTable("bounds an attempt, and is spent in full before the wait", func(name string, timeout time.Duration, secondAttempt float64) {
		r := steadyRig(name)
		var deadline, arrival time.Time
		r.on(hookURL, func(request *http.Request) (*http.Response, error) {
			if !deadline.IsZero() {
				return status(200)(request)
			}
			deadline, _ = request.Context().Deadline()
			arrival = time.Now()
			return nil, context.DeadlineExceeded
		})
		before := time.Now()
		d := r.deliver()
		Expect(deadline.Add(-timeout)).To(And(BeTemporally(">=", before), BeTemporally("<=", arrival)))
		Expect(d.Attempts[0].Response().Failure).To(Equal(wire.TimedOut))
		Expect(d.Attempts[0].Took).To(Equal(timeout))
		Expect(r.seconds()).To(Equal([]float64{0, secondAttempt}))
	},
		Entry(nil, molnpay, 10*time.Second, 40.0),
		Entry(nil, mobazha, 10*time.Second, 40.0),
		Entry(nil, moderncollections, 10*time.Second, 70.0),
		Entry(nil, moneylanded, 5*time.Second, 6.0),
	)

	It("makes a late 200 a failure", func() {
		c := load(molnpay)
		c.Timeout = time.Millisecond
		r := bareRig(c, sim.Options{}, sim.SenderOptions{}).withEndpoint()
		late := make(chan struct{})
		defer close(late)
		r.on(hookURL, func(request *http.Request) (*http.Response, error) {
			<-late
			return status(200)(request)
		})
		d := r.emit()
		r.advance(0)
		Expect(d.State).To(Equal(sim.Pending))
		Expect(d.Attempts[0].Response().Failure).To(Equal(wire.TimedOut))
	})
})

var _ = Describe("The status rules", func() {
	DescribeTable("decide how a delivery ends", func(name string, state sim.State, attempts int, statuses []int) {
		for _, code := range statuses {
			r := newRig(name).answering(code)
			Expect(r.deliver().State).To(Equal(state), "after %d", code)
			Expect(r.got).To(HaveLen(attempts), "after %d", code)
		}
	},
		Entry(nil, molnpay, sim.Succeeded, 1, []int{200, 202, 204, 299}),
		Entry(nil, molnpay, sim.Exhausted, 10, []int{302, 400, 401, 404, 408, 409, 429, 500, 503}),
		Entry(nil, molnpay, sim.Failed, 1, []int{410}),
		Entry(nil, mobazha, sim.Succeeded, 1, []int{200, 204, 299}),
		Entry(nil, mobazha, sim.Exhausted, 5, []int{302, 304, 400, 401, 404, 408, 410, 429, 500}),
		Entry(nil, moderncollections, sim.Succeeded, 1, []int{200, 204, 299}),
		Entry(nil, moderncollections, sim.Exhausted, 5, []int{302, 408, 429, 500, 503}),
		Entry(nil, moderncollections, sim.Failed, 1, []int{400, 401, 404, 409, 410, 422, 499}),
		Entry(nil, moneylanded, sim.Succeeded, 1, []int{200, 204, 299}),
		Entry(nil, moneylanded, sim.Exhausted, 6, []int{302, 400, 408, 410, 429, 500}),
	)

	DescribeTable("retry a broken connection, ignore Retry-After and stop at a success", func(name string, seconds []float64) {
		r := steadyRig(name).on(hookURL, httpmock.NewErrorResponder(errors.New("connection reset")).
			Then(status(429).HeaderSet(http.Header{"Retry-After": {"7200"}})).
			Then(status(200)))
		Expect(r.deliver().State).To(Equal(sim.Succeeded))
		Expect(r.seconds()).To(Equal(seconds))
	},
		Entry(nil, molnpay, []float64{0, 30, 150}),
		Entry(nil, mobazha, []float64{0, 30, 90}),
		Entry(nil, moderncollections, []float64{0, 60, 360}),
		Entry(nil, moneylanded, []float64{0, 1, 6}),
	)
})
