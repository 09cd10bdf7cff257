package sim_test

import (
	"encoding/json"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var _ = Describe("An override", func() {
	It("reaches every attempt as plain text, and leaves the rest to vary", func() {
		r := newRig(molnpay).answering(500, 200)
		e := r.event("")
		Expect(r.provider.Override(e, map[string]json.RawMessage{"data.added": []byte(` "{{attempt}}" `)})).To(Succeed())
		r.Emit(e)
		r.drain()
		Expect([]string{r.last().field("data.added"), r.last().field("attempt")}).To(Equal([]string{"{{attempt}}", "2"}))
	})

	DescribeTable("is refused whole", func(path, value, message string) {
		r := newRig(molnpay)
		e := r.event("")
		before := r.provider.Body(e)
		Expect(r.provider.Override(e, map[string]json.RawMessage{"a": []byte("1"), path: []byte(value)})).To(MatchError(ContainSubstring(message)))
		Expect(r.provider.Body(e)).To(Equal(before))
	},
		Entry(nil, "data.x", "{", "not JSON"),
		Entry(nil, "dta.x", "1", "no such field"),
		Entry(nil, "data.*", "1", "plain keys"),
		Entry(nil, "id", `"evt_1"`, "identifies"),
		Entry(nil, "data", "{}", "identifies"),
	)
})
