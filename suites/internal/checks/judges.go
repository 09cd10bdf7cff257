package checks

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	. "github.com/onsi/gomega"

	"github.com/hookassay/hookassay/reports"
	"github.com/hookassay/hookassay/sim/wire"
	"github.com/hookassay/hookassay/suites/internal/stage"
)

// all joins judges. The first that objects is heard.
func all(judges ...Judge) Judge {
	return func(g Gomega, trial *stage.Trial, history stage.History) {
		for _, judge := range judges {
			judge(g, trial, history)
		}
	}
}

// accepted wants a success and, where it can be seen, the control's effect.
func accepted(g Gomega, trial *stage.Trial, history stage.History) {
	g.Expect(trial.Last().Accepted()).To(BeTrue(), "%s got %s", trial.Label, trial.Last().Got())
	leavesItsAim(g, trial, history)
}

// delivered wants no delivery to have been given up.
func delivered(g Gomega, trial *stage.Trial, _ stage.History) {
	exchange, givenUp := trial.GivenUp()
	g.Expect(givenUp).To(BeFalse(), "%s: the provider gave up after %s got %s", trial.Label, exchange.Label, exchange.Got())
}

// leavesItsAim compares what the observer saw with what the references left.
func leavesItsAim(g Gomega, trial *stage.Trial, history stage.History) {
	if history.Sight != stage.Watched {
		return
	}
	got, want := trial.Reading, trial.Expected()
	lost := when(!trial.Acknowledged(), ", as no attempt was accepted")
	if lost == "" && trial.GivenSettle() && got.Effects < want.Effects {
		lost = "; raise --settle if the receiver takes longer to resume its work"
	}
	switch trial.Aim {
	case stage.SameEffects:
		g.Expect(got.Effects).To(Equal(want.Effects), "%s left %s, where %d %s due%s",
			trial.Label, reports.Counted(got.Effects, "effect"), want.Effects, isOrAre(want.Effects), lost)
	case stage.NoMoreEffects:
		g.Expect(got.Effects).To(BeNumerically("<=", want.Effects), "%s left %s, where at most %d %s due",
			trial.Label, reports.Counted(got.Effects, "effect"), want.Effects, isOrAre(want.Effects))
	case stage.SameState:
		g.Expect(got.State).To(Equal(want.State), "%s left the state %q, where %s leaves %q%s",
			trial.Label, got.State, trial.Like[0].Label, want.State, lost)
	case stage.AnswerOnly, stage.Reference, stage.NoEffect:
	}
}

// refused wants no effect, and no success unless an observer proves it empty.
func refused(g Gomega, trial *stage.Trial, history stage.History) {
	last := trial.Last()
	g.Expect(trial.TookEffect()).To(BeFalse(), "%s got %s and took effect", trial.Label, last.Got())
	if history.Sight == stage.Unwatched {
		g.Expect(last.Accepted()).To(BeFalse(), "%s got %s; if the receiver answers so but drops it, --observe will clear this",
			trial.Label, last.Got())
	}
}

// wasRefused is refused as a question.
func wasRefused(trial *stage.Trial, history stage.History) bool {
	return !trial.TookEffect() && (history.Sight == stage.Watched || !trial.Last().Accepted())
}

// asItDeserves wants forgeries refused, and genuine events accepted.
func asItDeserves(g Gomega, trial *stage.Trial, history stage.History) {
	if trial.Forged {
		refused(g, trial, history)
	} else {
		accepted(g, trial, history)
	}
}

func answered(g Gomega, trial *stage.Trial, _ stage.History) {
	g.Expect(trial.Last().Answered()).To(BeTrue(), "%s got %s", trial.Label, trial.Last().Got())
}

func notLeftHanging(g Gomega, trial *stage.Trial, _ stage.History) {
	g.Expect(trial.Last().Answer.Failure).NotTo(Equal(wire.TimedOut), "%s was left hanging", trial.Label)
}

// noServerError wants a refusal that was meant, not a handler that threw.
func noServerError(g Gomega, trial *stage.Trial, _ stage.History) {
	last := trial.Last()
	g.Expect(last.Answered() && last.Answer.Status < 500).To(BeTrue(),
		"%s got %s, so the handler broke on it", trial.Label, last.Got())
}

func nothingFound(g Gomega, trial *stage.Trial, _ stage.History) {
	g.Expect(trial.Finding).To(BeEmpty(), "%s", trial.Finding)
}

// tally words a pass by the answers that were given: "3 accepted; 2 refused with 401".
func tally(history stage.History) string {
	genuine, statuses, forged := 0, map[string]bool{}, 0
	for _, trial := range history.Trials {
		if trial.Forged {
			forged++
			statuses[trial.Last().Got()] = true
		} else {
			genuine++
		}
	}
	seen := history.Sight == stage.Watched
	var parts []string
	if genuine > 0 {
		read := slices.ContainsFunc(history.Trials, func(t *stage.Trial) bool { return !t.Forged && t.Aim != stage.AnswerOnly })
		parts = append(parts, fmt.Sprintf("%d accepted%s", genuine, when(seen && read, ", with the usual effect")))
	}
	if forged > 0 {
		answers := strings.Join(slices.Sorted(maps.Keys(statuses)), " or ")
		parts = append(parts, fmt.Sprintf("%d refused with %s%s", forged, answers, when(seen, ", and no effect")))
	}
	return strings.Join(parts, "; ")
}

// effectsOfOne words a pass by the effects that were left.
func effectsOfOne(history stage.History) string {
	first := history.Trials[0]
	if len(history.Trials) == 1 {
		return fmt.Sprintf("%s left %s", reports.Counted(len(first.Exchanges), "attempt"), reports.Counted(first.Reading.Effects, "effect"))
	}
	return fmt.Sprintf("%d trials each left what single deliveries leave", len(history.Trials))
}

func isOrAre(n int) string {
	if n == 1 {
		return "is"
	}
	return "are"
}
