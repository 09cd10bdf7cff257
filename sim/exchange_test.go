package sim_test

import (
	"net/http"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/hookassay/hookassay/sim"
	"github.com/hookassay/hookassay/sim/wire"
)

var _ = Describe("Redirects", func() {
	const movedURL = "https://receiver.test/moved"

	DescribeTable("are a failed attempt where they are not followed", func(name string, attempts int) {
		for _, code := range []int{301, 302, 303, 307, 308} {
			r := newRig(name).on(hookURL, redirectTo(code, movedURL)).on(movedURL, status(200))
			Expect(r.deliver().State).To(Equal(sim.Exhausted))
			Expect(r.got).To(And(HaveLen(attempts), HaveEach(HaveField("URL", hookURL))))
		}
	}, Entry(nil, molnpay, 10), Entry(nil, moderncollections, 5), Entry(nil, moneylanded, 6))

	Describe("by Mobazha", func() {
		DescribeTable("become a GET with no body, whose 2xx settles the delivery", func(code int) {
			r := newRig(mobazha).on(hookURL, redirectTo(code, "moved")).on(movedURL, status(200))
			d := r.deliver()
			Expect(d.State).To(Equal(sim.Succeeded))
			Expect(d.Attempts).To(ConsistOf(HaveField("Hops", HaveLen(2))))
			kept := r.got[0].Header.Clone()
			kept.Del("Content-Type")
			Expect(r.got[1]).To(Equal(received{Method: http.MethodGet, URL: movedURL, Header: kept}))
		}, Entry(nil, 301), Entry(nil, 302), Entry(nil, 303))

		DescribeTable("repeat the POST, body and signature", func(code int) {
			r := newRig(mobazha).on(hookURL, redirectTo(code, "/moved")).on(movedURL, status(200))
			Expect(r.deliver().State).To(Equal(sim.Succeeded))
			again := r.got[0]
			again.URL = movedURL
			Expect(r.got[1]).To(Equal(again))
		}, Entry(nil, 307), Entry(nil, 308))

		It("end a loop after ten requests, as one failed attempt", func() {
			r := newRig(mobazha).on(hookURL, redirectTo(307, hookURL))
			d := r.emit()
			r.advance(0)
			Expect(r.got).To(HaveLen(10))
			Expect(d.Attempts).To(HaveLen(1))
			Expect(d.State).To(Equal(sim.Pending))
		})

		DescribeTable("are not followed", func(code int, location string) {
			d := newRig(mobazha).on(hookURL, redirectTo(code, location)).on(movedURL, status(200)).deliver()
			Expect(d.Attempts).To(And(HaveLen(5), HaveEach(HaveField("Hops", HaveLen(1)))))
		},
			Entry("after a 304", 304, movedURL),
			Entry("to nowhere", 302, ""),
			Entry("to another scheme", 302, "ftp://receiver.test/moved"),
			Entry("to a malformed URL", 302, "http://[/"),
		)

		It("share one deadline", func() {
			var deadlines []time.Time
			r := newRig(mobazha).on(hookURL, func(request *http.Request) (*http.Response, error) {
				deadline, _ := request.Context().Deadline()
				deadlines = append(deadlines, deadline)
				return redirectTo(307, hookURL)(request)
			})
			r.emit()
			r.advance(0)
			Expect(deadlines).To(And(HaveLen(10), HaveEach(deadlines[0])))
		})

		It("carry credentials within a host, but not to another or back again", func() {
			credentials := wire.Headers{{Name: "Authorization", Value: "Bearer x"}, {Name: "cookie", Value: "a=b"}}
			r := bareRig(load(mobazha), sim.Options{Headers: credentials}, sim.SenderOptions{}).withEndpoint().
				on(hookURL, redirectTo(307, movedURL)).
				on(movedURL, redirectTo(307, partnerURL)).
				on(partnerURL, redirectTo(307, "https://receiver.test/back")).
				on("https://receiver.test/back", status(200))
			r.deliver()
			var carried []string
			for _, request := range r.got {
				carried = append(carried, request.Header.Get("Authorization")+request.Header.Get("Cookie"))
			}
			Expect(carried).To(Equal([]string{"Bearer xa=b", "Bearer xa=b", "", ""}))
		})

		It("write later hops in the ordinary manner", func(ctx SpecContext) {
			r := newRig(mobazha).on(hookURL, redirectTo(307, movedURL)).on(movedURL, status(200))
			request := r.provider.Request(r.provider.Draft(r.emit(), start))
			request.Manner.LowerCase = true
			hops := r.provider.Exchange(ctx, request)
			Expect(hops).To(HaveLen(2))
			Expect(hops[0].Request.Manner.LowerCase).To(BeTrue())
			Expect(hops[1].Request.Manner).To(BeZero())
		})
	})
})
