package sim_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/hookassay/hookassay/sim"
	"github.com/hookassay/hookassay/sim/wire"
)

var _ = Describe("Trouble", func() {
	troubled := func(t sim.Trouble) *rig {
		r := newRig(molnpay)
		r.SetTrouble(t)
		return r
	}

	It("sends a success once more, whose answer changes nothing", func() {
		r := troubled(sim.Trouble{Duplicates: 1}).answering(500, 200, 410)
		d := r.deliver()
		Expect(d.State).To(Equal(sim.Succeeded))
		Expect(d.Attempts).To(HaveExactElements(HaveField("Duplicate", false), HaveField("Duplicate", false), HaveField("Duplicate", true)))
		Expect(r.last().field("id")).To(Equal(d.Event.ID))
		Expect(r.Status(r.endpoint)).To(Equal(sim.Active))
	})

	It("loses every acknowledgement but the ladder's last", func() {
		d := troubled(sim.Trouble{LostAcks: 1}).deliver()
		Expect(d).To(And(HaveField("State", sim.Succeeded), HaveField("Attempts", HaveLen(10))))
		Expect(d.Attempts[:9]).To(HaveEach(HaveField("Response().Failure", wire.Lost)))
	})

	It("counts no strike for a delivery that the receiver did acknowledge", func() {
		r := troubled(sim.Trouble{LostAcks: 1})
		r.exhaust(4)
		Expect(r.answering(200, 500).deliver().State).To(Equal(sim.Exhausted))
		Expect(r.Inspect(r.endpoint)).To(And(HaveField("Status", sim.Active), HaveField("Strikes", 0)))
	})

	DescribeTable("reorders", func(chance float64, order []int) {
		r := troubled(sim.Trouble{Reorder: chance})
		made := []*sim.Delivery{r.emit(), r.emit(), r.emit()}
		r.advance(0)
		for i, emitted := range order {
			Expect(r.got[i].field("id")).To(Equal(made[emitted].Event.ID))
		}
	}, Entry("nothing at 0", 0.0, []int{0, 1, 2}), Entry("everything at 1", 1.0, []int{2, 1, 0}))

	It("is fixed by the seed", func() {
		attempts := func(seed int64) (counts []int) {
			r := bareRig(load(molnpay), sim.Options{Seed: seed}, sim.SenderOptions{}).withEndpoint()
			r.SetTrouble(sim.Trouble{Duplicates: 0.5, LostAcks: 0.5})
			for range 10 {
				counts = append(counts, len(r.deliver().Attempts))
			}
			return counts
		}
		Expect(attempts(1)).To(And(Equal(attempts(1)), Not(Equal(attempts(2)))))
	})
})
