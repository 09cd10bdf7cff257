package sim_test

import (
	"context"
	"fmt"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	. "github.com/onsi/gomega"

	"github.com/hookassay/hookassay/sim"
	"github.com/hookassay/hookassay/sim/contract"
	"github.com/hookassay/hookassay/sim/wire"
)

// stub is a transport that dials nothing.
type stub func(context.Context, *wire.Request) wire.Response

func (s stub) Exchange(ctx context.Context, r *wire.Request) wire.Response { return s(ctx, r) }

func always(status int) stub {
	return func(context.Context, *wire.Request) wire.Response { return wire.Response{Status: status} }
}

// stubbed is a sender for tests that run outside Ginkgo.
type stubbed struct {
	*sim.Sender
	*WithT
	provider *sim.Provider
}

func newStubbed(t testing.TB, name string, transport stub, o sim.SenderOptions, urls ...string) stubbed {
	g := NewWithT(t)
	c, err := contract.Load(name)
	g.Expect(err).NotTo(HaveOccurred())
	p, err := sim.NewProvider(c, sim.Options{Transport: transport})
	g.Expect(err).NotTo(HaveOccurred())
	o.Start = start
	s := stubbed{sim.NewSender(p, o), g, p}
	for _, url := range urls {
		g.Expect(s.AddEndpoint(sim.Endpoint{URL: url})).Error().NotTo(HaveOccurred())
	}
	return s
}

func (s stubbed) emit() []*sim.Delivery {
	e, err := s.provider.NewEvent(sim.Occurrence{})
	s.Expect(err).NotTo(HaveOccurred())
	return s.Emit(e)
}

func (s stubbed) attempts(d *sim.Delivery) []sim.Attempt {
	copied, _ := s.Delivery(d.ID)
	return copied.Attempts
}

// run starts Run, and returns what stops it.
func (s stubbed) run(speed float64) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	ended := make(chan error)
	go func() { ended <- s.Run(ctx, speed) }()
	return func() {
		cancel()
		s.Expect(<-ended).To(MatchError(context.Canceled))
	}
}

// stuckAtHook answers 500, and at hookURL only once the gate is closed.
func stuckAtHook(gate chan struct{}) stub {
	return func(ctx context.Context, r *wire.Request) wire.Response {
		if r.URL == hookURL {
			select {
			case <-gate:
			case <-ctx.Done():
				return wire.Response{Failure: wire.Cancelled}
			}
		}
		return wire.Response{Status: 500}
	}
}

func TestASlowEndpointHoldsUpOnlyASerialSender(t *testing.T) {
	for name, meanwhile := range map[string]int{moderncollections: 5, mobazha: 0} {
		synctest.Test(t, func(t *testing.T) {
			gate, advanced := make(chan struct{}), make(chan error, 1)
			s := newStubbed(t, name, stuckAtHook(gate), sim.SenderOptions{}, hookURL, partnerURL)
			made := s.emit()
			go func() { advanced <- s.Advance(t.Context(), 3*time.Hour) }()
			synctest.Wait()
			s.Expect(s.attempts(made[1])).To(HaveLen(meanwhile))
			s.Expect(advanced).NotTo(Receive())

			close(gate)
			s.Expect(<-advanced).To(Succeed())
			slow, fast := s.attempts(made[0]), s.attempts(made[1])
			s.Expect(slow).To(HaveLen(5))
			for i := range slow {
				s.Expect(slow[i].At).To(Equal(fast[i].At))
			}
			s.Expect(s.Now()).To(Equal(start.Add(3 * time.Hour)))
		})
	}
}

// In a bubble, time passes only when every goroutine is blocked, so a sender
// that spun would hang these tests.
func TestRunAtSpeedZeroSendsAtOnceAndLeavesTheClock(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newStubbed(t, moderncollections, stuckAtHook(nil), sim.SenderOptions{}, hookURL, partnerURL)
		stop := s.run(0)
		made := s.emit()
		synctest.Wait()
		s.Expect(s.attempts(made[1])).To(HaveLen(1))
		s.Expect(s.Run(t.Context(), 1)).To(MatchError(ContainSubstring("already running")))
		s.Expect(s.Run(t.Context(), -1)).To(MatchError(ContainSubstring("from 0 up")))
		time.Sleep(time.Second)
		s.Expect(s.Now()).To(Equal(start))
		stop()
		s.Expect(made[0]).To(And(HaveField("State", sim.Pending), HaveField("Attempts", BeEmpty())))
	})
}

func TestRunMovesTheClockAtItsSpeed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newStubbed(t, moderncollections, always(500), sim.SenderOptions{}, hookURL)
		defer s.run(60)()
		d := s.emit()[0]
		time.Sleep(7 * time.Second)
		s.Expect(s.attempts(d)).To(HaveExactElements(
			HaveField("At", start), HaveField("At", start.Add(time.Minute)), HaveField("At", start.Add(6*time.Minute))))
		s.Expect(s.Advance(t.Context(), time.Hour)).To(Succeed())
		s.Expect(s.attempts(d)).To(HaveLen(4))
		s.Expect(s.Now()).To(Equal(start.Add(67 * time.Minute)))
	})
}

func TestRunReversesEventsEmittedTogether(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		arrived := make(chan string, 3)
		s := newStubbed(t, molnpay, always(200), sim.SenderOptions{OnAttempt: func(d *sim.Delivery, _ sim.Attempt) { arrived <- d.ID }}, hookURL)
		defer s.run(0)()
		synctest.Wait()
		s.SetTrouble(sim.Trouble{Reorder: 1})
		a, b, c := s.emit()[0], s.emit()[0], s.emit()[0]
		s.Expect([]string{<-arrived, <-arrived, <-arrived}).To(Equal([]string{c.ID, b.ID, a.ID}))
	})
}

func TestAPollTakesOneBatch(t *testing.T) {
	s := newStubbed(t, mobazha, always(200), sim.SenderOptions{}, hookURL, partnerURL)
	for range 60 {
		s.emit()
	}
	s.Expect(s.Advance(t.Context(), 9*time.Second)).To(Succeed())
	pending, _ := s.Counts()
	s.Expect(pending).To(Equal(20))
	s.Expect(s.Advance(t.Context(), time.Second)).To(Succeed())
	for i, d := range s.Deliveries() {
		s.Expect(d.Attempts).To(ConsistOf(HaveField("At", start.Add(time.Duration(i/50)*5*time.Second))))
	}
}

func TestSignaturesStayFreshThroughManyReplays(t *testing.T) {
	s := newStubbed(t, moneylanded, always(500), sim.SenderOptions{}, hookURL)
	d := s.emit()[0]
	s.Expect(s.Advance(t.Context(), 1000*time.Hour)).To(Succeed())
	for range 400 {
		before := time.Now().Unix()
		replayed, err := s.ReplayNow(t.Context(), d.ID)
		s.Expect(err).NotTo(HaveOccurred())
		s.Expect(strconv.ParseInt(replayed.Attempts[len(replayed.Attempts)-1].Timestamp, 10, 64)).To(
			And(BeNumerically(">=", before), BeNumerically("<=", time.Now().Unix()+30)))
	}
	s.Expect(d.Attempts).To(HaveLen(406))
}

func TestConcurrentCallsLeaveNothingPending(t *testing.T) {
	for _, name := range contract.Names() {
		var sent, reported atomic.Int64
		flaky := func(context.Context, *wire.Request) wire.Response {
			return wire.Response{Status: []int{200, 500, 500}[sent.Add(1)%3]}
		}
		o := sim.SenderOptions{Capacity: 40, Ledger: sim.NewLedger(), OnAttempt: func(*sim.Delivery, sim.Attempt) { reported.Add(1) }}
		s := newStubbed(t, name, flaky, o, hookURL)
		s.SetTrouble(sim.Trouble{Duplicates: 0.3, Reorder: 0.3, LostAcks: 0.3})
		stop := s.run(1000)
		var callers sync.WaitGroup
		for caller := range 4 {
			callers.Go(func() {
				for round := range 15 {
					e, err := s.AddEndpoint(sim.Endpoint{URL: fmt.Sprint(partnerURL, caller)})
					s.Expect(err).NotTo(HaveOccurred())
					d := s.emit()[0]
					s.Expect(s.Update(e, func(e *sim.Endpoint) { e.URL += "/moved" })).To(Succeed())
					s.Expect(s.Advance(t.Context(), time.Duration(round)*time.Minute)).To(Succeed())
					s.Expect(s.Rotate(e, 0)).To(Equal(s.Inspect(e).Secrets[0]))
					if _, err := s.ReplayNow(t.Context(), d.ID); err != nil {
						s.Expect(err).To(Or(MatchError(sim.ErrNotReplayable), MatchError(sim.ErrUnknownDelivery)))
					}
					s.Pause(e)
					s.Find(sim.Query{Endpoint: e, NewestFirst: true, Limit: 5})
					s.Forget(func(d *sim.Delivery) bool { return d.State == sim.Skipped })
					s.Remove(e)
				}
			})
		}
		callers.Wait()
		stop()
		s.Expect(s.Drain(t.Context())).To(Succeed())
		pending, total := s.Counts()
		s.Expect(pending).To(BeZero())
		s.Expect(s.Deliveries()).To(And(HaveLen(total), Not(ContainElement(HaveField("State", sim.Pending)))))
		s.Expect(reported.Load()).To(And(BeNumerically(">=", 60), BeNumerically("<=", sent.Load())))
	}
}
