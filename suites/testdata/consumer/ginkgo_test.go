package shop

import (
	"testing"

	. "github.com/onsi/ginkgo/v2"

	"github.com/hookassay/hookassay/suites"
	"github.com/hookassay/hookassay/suites/specs"
)

func TestSuite(t *testing.T) { RunSpecs(t, "Shop", Label("shop")) }

var shared *Shop

var _ = BeforeSuite(func() { shared = open() })

var _ = specs.Describe("webhooks", func() suites.Options { return optionsFor(shared) })

var _ = Describe("a branch (new)", Ordered, Label("branch"), func() {
	var options suites.Options
	BeforeAll(func() {
		options = optionsFor(open())
		options.Only = []string{"dedupe.exact", "dedupe.retry"}
	})

	specs.Describe("webhooks", func() suites.Options { return options })
})
