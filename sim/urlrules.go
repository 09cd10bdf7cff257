package sim

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/hookassay/hookassay/sim/contract"
	"github.com/hookassay/hookassay/sim/guard"
)

var defaultPorts = map[string]string{"http": "80", "https": "443"}

// URLRuleError says that a provider would refuse a URL.
type URLRuleError struct {
	// Reason never holds the URL's password.
	Reason string
}

// Error returns the reason.
func (e *URLRuleError) Error() string { return e.Reason }

// CheckURL holds a URL to a provider's rules, and sends nothing to it. A broken
// rule is a *URLRuleError. Any other error means that the host could not be
// resolved. With nil rules, any http or https URL will do.
func CheckURL(ctx context.Context, rules *contract.URLRules, g *guard.Guard, rawURL string) error {
	u, err := guard.ParseURL(rawURL)
	if err != nil {
		return &URLRuleError{err.Error()}
	}
	if rules == nil {
		return nil
	}
	if err := checkSpelling(rules, u); err != nil || len(rules.Refuse) == 0 {
		return err
	}
	addresses, err := cmp.Or(g, &guard.Guard{}).Resolve(ctx, u.Hostname())
	if err != nil {
		return err
	}
	for _, address := range addresses {
		if class := guard.Classify(address); slices.Contains(rules.Refuse, string(class)) {
			return &URLRuleError{fmt.Sprintf("the URL leads to %s, and %s addresses are refused", address, class)}
		}
	}
	return nil
}

func checkSpelling(rules *contract.URLRules, u *url.URL) error {
	port, _ := strconv.Atoi(cmp.Or(u.Port(), defaultPorts[u.Scheme])) // ParseURL has vetted it
	switch {
	case rules.HTTPSOnly && u.Scheme != "https":
		return &URLRuleError{"the URL must use https"}
	case rules.NoUserinfo && u.User != nil:
		return &URLRuleError{"the URL must hold no user name or password"}
	case len(rules.Ports) > 0 && !slices.Contains(rules.Ports, port):
		var allowed []string
		for _, each := range rules.Ports {
			allowed = append(allowed, strconv.Itoa(each))
		}
		return &URLRuleError{fmt.Sprintf("the URL must use port %s, not %d", strings.Join(allowed, " or "), port)}
	}
	return nil
}
