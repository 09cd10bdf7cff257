package serve

import (
	"crypto/sha256"
	"crypto/subtle"
	"errors"
	"net/http"
	"slices"
	"strings"
	"sync"

	"golang.org/x/net/http/httpguts"

	"github.com/hookassay/hookassay/sim/serve/internal/api"
)

const (
	maxMintedKeys = 1000
	// controlScope is held by the server's own key and no other.
	controlScope = "/_sim"
)

// digest stands for a token in comparisons, so that their time tells nothing of it.
type digest [sha256.Size]byte

// keyring holds the server's own key, and the lesser ones that it has minted.
type keyring struct {
	own    digest
	mutex  sync.RWMutex
	minted map[digest]api.Key
}

func newKeyring(own string) (*keyring, error) {
	if own == "" || own != strings.TrimSpace(own) || !httpguts.ValidHeaderFieldValue(own) {
		return nil, errors.New("no header could carry the key: give --api-key one with no control characters, and no space at either end")
	}
	return &keyring{own: sha256.Sum256([]byte(own)), minted: map[digest]api.Key{}}, nil
}

func (k *keyring) find(token string) (api.Key, bool) {
	given := sha256.Sum256([]byte(token))
	if subtle.ConstantTimeCompare(given[:], k.own[:]) == 1 {
		return api.Key{Dashboard: true}, true
	}
	k.mutex.RLock()
	defer k.mutex.RUnlock()
	key, ok := k.minted[given]
	return key, ok
}

func (k *keyring) add(token string, key api.Key) error {
	k.mutex.Lock()
	defer k.mutex.Unlock()
	if len(k.minted) >= maxMintedKeys {
		return api.Errorf(http.StatusConflict, "", "%d keys have been minted, which is the limit: use one of them", maxMintedKeys)
	}
	k.minted[sha256.Sum256([]byte(token))] = key
	return nil
}

func authorize(key api.Key, scope string) error {
	switch {
	case key.Dashboard, scope == "":
		return nil
	case scope == controlScope:
		return api.Errorf(http.StatusForbidden, "", "this route needs the server's own key, not a minted one")
	case !slices.Contains(key.Scopes, scope):
		return api.Errorf(http.StatusForbidden, "", "this key lacks the scope %s", scope)
	}
	return nil
}
