package specs_test

import (
	"net/http"

	"github.com/onsi/ginkgo/v2"

	"github.com/hookassay/hookassay/suites"
	"github.com/hookassay/hookassay/suites/specs"
)

// The suite's own RunSpecs runs these specs, so this example is compiled and not run.
func ExampleDescribe() {
	ginkgo.Describe("the shop", ginkgo.Ordered, ginkgo.ContinueOnFailure, func() {
		var app http.Handler
		ginkgo.BeforeAll(func() { app = http.NewServeMux() })

		specs.Describe("webhooks", func() suites.Options {
			return suites.Options{Contract: "molnpay", Secret: "whsec_mine", Handler: app, Target: "/hook"}
		})
	})
}
