package guard

import (
	"net"
	"testing"
)

func TestAPortAloneListensOnLoopback(t *testing.T) {
	for _, address := range []string{"0", ":0", "127.0.0.1:0"} {
		listener, err := Listen(address)
		if err != nil || !listener.Addr().(*net.TCPAddr).IP.IsLoopback() {
			t.Fatalf("%s gave %v, %v", address, listener, err)
		}
		listener.Close()
	}
	if _, err := Listen("http://127.0.0.1:0"); err == nil {
		t.Error("a URL was taken for an address")
	}
}
