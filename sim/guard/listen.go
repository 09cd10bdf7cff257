package guard

import (
	"cmp"
	"net"
	"strings"
)

// Listen listens on "HOST:PORT", or on loopback for ":PORT" or "PORT".
func Listen(address string) (net.Listener, error) {
	if !strings.Contains(address, ":") {
		address = ":" + address
	}
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		return nil, err
	}
	return net.Listen("tcp", net.JoinHostPort(cmp.Or(host, "127.0.0.1"), port))
}
