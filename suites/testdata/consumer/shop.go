// Package shop is a user's module: a small MolnPay receiver, and tests that judge it.
package shop

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"time"
)

// Account is what the shop knows of a deposit or an invoice.
type Account struct {
	Entries  int
	Status   string
	sequence int64
}

// Shop books each event once.
type Shop struct {
	Secret string
	// Forgetful plants a defect: duplicates are booked again.
	Forgetful bool

	mu       sync.Mutex
	seen     map[string]bool
	accounts map[string]Account
}

// New returns a shop with empty books.
func New(secret string) *Shop {
	return &Shop{Secret: secret, seen: map[string]bool{}, accounts: map[string]Account{}}
}

// Account returns the books of one deposit or invoice.
func (s *Shop) Account(id string) Account {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.accounts[id]
}

type event struct {
	ID, Type string
	Livemode bool
	Sequence int64
	Data     struct{ ID, Status string }
}

func (s *Shop) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, 1<<20))
	if err != nil || !s.genuine(r.Header.Get("MolnPay-Signature"), body) {
		http.Error(w, "bad signature", http.StatusUnauthorized)
		return
	}
	var e event
	if err := json.Unmarshal(body, &e); err != nil || e.ID == "" {
		http.Error(w, "bad event", http.StatusBadRequest)
		return
	}
	if e.Livemode && (strings.HasPrefix(e.Type, "deposit.") || strings.HasPrefix(e.Type, "invoice.")) {
		s.book(e)
	}
}

func (s *Shop) genuine(header string, body []byte) bool {
	first, signatures, _ := strings.Cut(header, ",")
	timestamp := strings.TrimPrefix(first, "t=")
	seconds, err := strconv.ParseInt(timestamp, 10, 64)
	if err != nil || time.Since(time.Unix(seconds, 0)).Abs() > 5*time.Minute {
		return false
	}
	mac := hmac.New(sha256.New, []byte(s.Secret))
	mac.Write([]byte(timestamp + "."))
	mac.Write(body)
	want := fmt.Appendf(nil, "v1=%x", mac.Sum(nil))
	for signature := range strings.SplitSeq(signatures, ",") {
		if hmac.Equal([]byte(signature), want) {
			return true
		}
	}
	return false
}

func (s *Shop) book(e event) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.seen[e.ID] && !s.Forgetful {
		return
	}
	s.seen[e.ID] = true
	account := s.accounts[e.Data.ID]
	account.Entries++
	if e.Sequence > account.sequence {
		account.Status, account.sequence = e.Data.Status, e.Sequence
	}
	s.accounts[e.Data.ID] = account
}
