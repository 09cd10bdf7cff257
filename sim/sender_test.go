package sim_test

import (
	"context"
	"net/http"
	"sync"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/hookassay/hookassay/sim"
)

var _ = Describe("The virtual clock", func() {
	It("sends nothing until it moves, and then only what is due", func(ctx SpecContext) {
		r := newRig(moderncollections).answering(500)
		_, queued := r.NextDue()
		Expect(queued).To(BeFalse())
		r.emit()
		Expect(r.got).To(BeEmpty())

		r.advance(6*time.Minute - time.Nanosecond)
		Expect(r.seconds()).To(Equal([]float64{0, 60}))
		due, _ := r.NextDue()
		Expect(due).To(BeTemporally("==", start.Add(6*time.Minute)))
		r.advance(time.Nanosecond)
		Expect(r.got).To(HaveLen(3))
		Expect(r.Now()).To(BeTemporally("==", due))
		Expect(r.Advance(ctx, -time.Second)).To(MatchError(ContainSubstring("only moves forwards")))
	})

	It("interleaves deliveries by due time, so that a retry arrives after a later event", func() {
		r := newRig(moderncollections).answering(500, 200)
		first, second := r.emit(), r.emit()
		r.advance(30 * time.Second)
		third := r.deliver()
		var order []string
		for _, request := range r.got {
			order = append(order, request.Header.Get("X-Delivery-Id"))
		}
		Expect(order).To(Equal([]string{first.ID, second.ID, third.ID, first.ID}))
	})

	It("reports each attempt once it is recorded", func() {
		var states []sim.State
		var statuses []int
		r := bareRig(load(moneylanded), sim.Options{}, sim.SenderOptions{OnAttempt: func(d *sim.Delivery, a sim.Attempt) {
			states, statuses = append(states, d.State), append(statuses, a.Response().Status)
		}})
		r.withEndpoint().answering(503, 204).deliver()
		Expect(states).To(Equal([]sim.State{sim.Pending, sim.Succeeded}))
		Expect(statuses).To(Equal([]int{503, 204}))
	})

	It("stops when it is cancelled, and counts no attempt against the receiver", func() {
		ctx, cancel := context.WithCancel(context.Background())
		r := newRig(molnpay).on(hookURL, func(*http.Request) (*http.Response, error) {
			cancel()
			return nil, context.Canceled
		})
		d := r.emit()
		Expect(r.Drain(ctx)).To(MatchError(context.Canceled))
		Expect(d.Attempts).To(BeEmpty())
		r.answering(200).drain()
		Expect(d.State).To(Equal(sim.Succeeded))
	})

	It("loses and doubles nothing under concurrent calls", func() {
		const callers, each = 4, 10
		r := newRig(molnpay).on(hookURL, func(request *http.Request) (*http.Response, error) {
			if request.Header.Get("MolnPay-Attempt") == "1" {
				return status(500)(request)
			}
			return status(200)(request)
		})
		var group sync.WaitGroup
		for range callers {
			group.Go(func() {
				defer GinkgoRecover()
				for range each {
					r.emit()
					must(r.Rotate(r.endpoint, time.Minute))
					r.advance(10 * time.Second)
					Expect(r.Deliveries()).NotTo(BeEmpty())
				}
			})
		}
		group.Wait()
		r.drain()
		Expect(r.got).To(HaveLen(2 * callers * each))
		Expect(r.Deliveries()).To(HaveEach(And(HaveField("State", sim.Succeeded), HaveField("Attempts", HaveLen(2)))))
	})
})
