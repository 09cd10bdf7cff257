// Package page holds the dashboard that a simulated provider serves at its root.
package page

import (
	"crypto/sha256"
	_ "embed" // for the assets
	"encoding/base64"
	"io"
	"net/http"
	"strings"
)

var (
	//go:embed assets/page.html
	markup string
	//go:embed assets/page.css
	styles string
	//go:embed assets/api.js
	apiScript string
	//go:embed assets/dom.js
	domScript string
	//go:embed assets/deliveries.js
	deliveriesScript string
	//go:embed assets/main.js
	mainScript string
)

// Handler serves the dashboard as one self-contained document. The document
// holds no key and no data: it reads ?key= and calls the control routes.
func Handler() http.Handler {
	document, policy := assemble(styles, apiScript+domScript+deliveriesScript+mainScript)
	return http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		h := w.Header()
		h.Set("Content-Type", "text/html; charset=utf-8")
		h.Set("Content-Security-Policy", policy)
		h.Set("X-Content-Type-Options", "nosniff")
		h.Set("X-Frame-Options", "DENY")
		// The page's address holds the key.
		h.Set("Referrer-Policy", "no-referrer")
		h.Set("Cache-Control", "no-store")
		_, _ = io.WriteString(w, document)
	})
}

// assemble puts the style and the script in the markup, and returns the policy that admits only them.
func assemble(style, script string) (document, policy string) {
	document = strings.NewReplacer(
		"<style></style>", "<style>"+style+"</style>",
		`<script type="module"></script>`, `<script type="module">`+script+"</script>",
	).Replace(markup)
	policy = strings.Join([]string{
		"default-src 'none'",
		"script-src " + hashSource(script),
		"style-src " + hashSource(style),
		"connect-src 'self'",
		"img-src data:", // the empty icon, which spares a request that has no key
		"base-uri 'none'",
		"form-action 'none'",
		"frame-ancestors 'none'",
		"require-trusted-types-for 'script'",
		"trusted-types 'none'",
	}, "; ")
	return document, policy
}

// hashSource hashes text as a browser does, which is after it has turned CRLF into LF.
func hashSource(text string) string {
	sum := sha256.Sum256([]byte(strings.ReplaceAll(text, "\r\n", "\n")))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}
