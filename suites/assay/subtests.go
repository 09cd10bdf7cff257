package assay

import "testing"

// subtests are started before the run and held until it is over. Starting one
// is the only way to learn whether -run and -skip want it.
type subtests struct {
	// ids holds the checks that are wanted, and names their subtests' full names.
	ids   []string
	names map[string]string
	held  []func()
}

// start begins a subtest, whose body runs in finish.
func (s *subtests) start(t *testing.T, id string, body func(*testing.T)) {
	started, released, ended := make(chan string), make(chan struct{}), make(chan struct{})
	go func() {
		defer close(ended)
		t.Run(id, func(t *testing.T) {
			started <- t.Name()
			<-released
			body(t)
		})
	}()
	select {
	case s.names[id] = <-started:
		s.ids = append(s.ids, id)
		s.held = append(s.held, func() {
			close(released)
			<-ended
		})
	case <-ended:
	}
}

// finish lets the subtests end, one by one and in order.
func (s *subtests) finish() {
	for _, release := range s.held {
		release()
	}
	s.held = nil
}
