package observe

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"pgregory.net/rapid"
)

func appendTo(path, text string) error {
	file, err := os.OpenFile(path, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	defer file.Close()
	_, err = file.WriteString(text)
	return err
}

func TestLogLinesAsApplicationsWriteThem(t *testing.T) {
	for _, c := range []struct {
		match, log string
		want       Reading
	}{
		{"paid", "paid inv_1 inv_1\nduplicate inv_1\n{\"paid\":\"inv_1\"}\n", Reading{Effects: 2}},
		{"paid", "paid inv_12\npaid xinv_1\npaid inv_1_b\npaid 1 inv\npaid inv_12 inv_1.\n", Reading{Effects: 1}},
		{`^{resource} is (?P<state>\w+)$`, "\uFEFFinv_1 is open\r\n\x1b[1;32minv_1\x1b[0m is paid\r\ninv_1 or inv_2 is void\n", Reading{Effects: 2, State: "paid"}},
		{"paid", strings.Repeat("x", 300<<10) + " paid inv_1\npaid inv_1", Reading{Effects: 1}},
	} {
		g, path := NewWithT(t), filepath.Join(t.TempDir(), "app.log")
		observer := open(t, Spec{Observe: "log:stdout", Stdout: path, Match: c.match})
		g.Expect(observer.Observe(t.Context(), "inv_1")).Error().To(MatchError(ContainSubstring(path)))
		g.Expect(appendTo(path, c.log)).To(Succeed())
		g.Expect(observer.Observe(t.Context(), "inv_1")).To(Equal(c.want), "%.60s", c.log)
	}
}

func TestALogIsFollowedThroughTruncationAndRotation(t *testing.T) {
	g, path := NewWithT(t), filepath.Join(t.TempDir(), "app.log")
	g.Expect(appendTo(path, "paid r in an earlier run\n")).To(Succeed())
	observer := open(t, Spec{Observe: "log:" + path, Match: "paid"})
	expect := func(effects int, steps ...error) {
		t.Helper()
		g.Expect(steps).To(HaveEach(Succeed()))
		g.Expect(observer.Observe(t.Context(), "r")).To(Equal(Reading{Effects: effects}))
	}
	expect(1, appendTo(path, "paid r\n"))
	expect(2, os.WriteFile(path, []byte("paid r\n"), 0o600))
	expect(3, os.WriteFile(path, []byte("1 paid r, and the file is longer than it was\n"), 0o600))
	expect(5, appendTo(path, "paid r\n"), os.Rename(path, path+".1"), appendTo(path, "paid r\n"))
	expect(6, appendTo(path+".1", "paid r\n"))
}

func TestCountsDoNotDependOnHowALogIsCut(t *testing.T) {
	dir := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		path := filepath.Join(dir, "app.log")
		defer os.Remove(path)
		observer, _ := newLog(path, Spec{Match: "^paid"})
		defer observer.(*logObserver).Close()
		lines := rapid.SliceOf(rapid.SampledFrom([]string{"paid a-1\n", "paid a-11\n", "seen a-1\r\n", "\n"})).Draw(t, "lines")
		log := strings.Join(lines, "")
		for written := 0; written < len(log); {
			end := rapid.IntRange(written+1, len(log)).Draw(t, "end")
			if err := appendTo(path, log[written:end]); err != nil {
				t.Fatal(err)
			}
			written = end
			if got, err := observer.Observe(t.Context(), "a-1"); err != nil || got.Effects != strings.Count(log[:end], "paid a-1\n") {
				t.Fatalf("%q gave %+v, %v", log[:end], got, err)
			}
		}
	})
}

func BenchmarkLogReading(b *testing.B) {
	for _, lines := range []int{100, 100_000} {
		b.Run(fmt.Sprint(lines), func(b *testing.B) {
			g, path := NewWithT(b), filepath.Join(b.TempDir(), "app.log")
			observer := open(b, Spec{Observe: "log:" + path, Match: "paid"})
			var log strings.Builder
			for i := range lines {
				fmt.Fprintf(&log, "paid inv_%d\n", i)
			}
			g.Expect(appendTo(path, log.String())).To(Succeed())
			g.Expect(observer.Observe(b.Context(), "inv_7")).To(Equal(Reading{Effects: 1}))
			for b.Loop() {
				_, _ = observer.Observe(b.Context(), "inv_7")
			}
		})
	}
}
