package shop

import (
	"context"
	"net/http/httptest"
	"os"
	"testing"

	"github.com/hookassay/hookassay/suites"
	"github.com/hookassay/hookassay/suites/assay"
	"github.com/hookassay/hookassay/suites/observe"
)

const secret = "whsec_of_the_shop"

// open returns a correct shop, unless SHOP_DEFECT names a defect.
func open() *Shop {
	shop := New(secret)
	switch os.Getenv("SHOP_DEFECT") {
	case "forgetful":
		shop.Forgetful = true
	case "wrong-secret":
		shop.Secret = "whsec_of_another"
	}
	return shop
}

func optionsFor(shop *Shop) suites.Options {
	return suites.Options{
		Contract: "molnpay",
		Secret:   secret,
		Handler:  shop,
		Observer: observe.Func(func(_ context.Context, resource string) (observe.Reading, error) {
			account := shop.Account(resource)
			return observe.Reading{Effects: account.Entries, State: account.Status}, nil
		}),
	}
}

func TestHandler(t *testing.T) {
	assay.Test(t, optionsFor(open()))
}

func TestURL(t *testing.T) {
	o := optionsFor(open())
	server := httptest.NewServer(o.Handler)
	defer server.Close()
	o.Handler, o.Target, o.Only = nil, server.URL, []string{"dedupe.*"}
	assay.Test(t, o)
}
