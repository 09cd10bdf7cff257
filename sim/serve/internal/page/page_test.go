package page

import (
	"net/http"
	"net/http/httptest"
	"regexp"
	"testing"

	. "github.com/onsi/gomega"
)

func get() *httptest.ResponseRecorder {
	w := httptest.NewRecorder()
	Handler().ServeHTTP(w, httptest.NewRequest(http.MethodGet, "/?key=the-servers-key", nil))
	return w
}

func TestTheKeyCannotLeak(t *testing.T) {
	g := NewWithT(t)
	w := get()
	g.Expect(w.Body.String()).NotTo(ContainSubstring("the-servers-key"))
	g.Expect(w.Header().Get("Referrer-Policy")).To(Equal("no-referrer"))
	g.Expect(w.Header().Get("Cache-Control")).To(Equal("no-store"))
	g.Expect(w.Header().Get("Content-Security-Policy")).To(SatisfyAll(
		HavePrefix("default-src 'none';"),
		ContainSubstring("connect-src 'self';"),
		ContainSubstring("frame-ancestors 'none'"),
		Not(ContainSubstring("unsafe")),
	))
}

func TestThePolicyAdmitsWhatIsServed(t *testing.T) {
	g := NewWithT(t)
	w := get()
	for _, tag := range []string{"script", "style"} {
		found := regexp.MustCompile(`(?s)<`+tag+`[^>]*>(.*?)</`+tag).FindAllStringSubmatch(w.Body.String(), -1)
		g.Expect(found).To(HaveLen(1), tag)
		g.Expect(found[0][1]).NotTo(BeEmpty(), tag)
		g.Expect(w.Header().Get("Content-Security-Policy")).To(ContainSubstring(tag + "-src " + hashSource(found[0][1]) + ";"))
	}
}

func TestACheckoutWithCRLFHashesAsTheBrowserDoes(t *testing.T) {
	NewWithT(t).Expect(hashSource("a\r\nb")).To(Equal(hashSource("a\nb")))
}
