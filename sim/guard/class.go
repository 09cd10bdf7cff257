package guard

import (
	"net/netip"
	"slices"
)

// Class is the kind of network that an address belongs to.
type Class string

// The classes, spelled as a contract's URL rules spell them.
const (
	Public    Class = "public"
	Loopback  Class = "loopback"
	Private   Class = "private"
	LinkLocal Class = "link-local"
	CGNAT     Class = "cgnat"
	Metadata  Class = "metadata"
	Reserved  Class = "reserved"
	Multicast Class = "multicast"
)

var (
	metadata = []netip.Addr{
		netip.MustParseAddr("169.254.169.254"), // most clouds
		netip.MustParseAddr("fd00:ec2::254"),   // AWS
		netip.MustParseAddr("100.100.100.200"), // Alibaba
		netip.MustParseAddr("168.63.129.16"),   // Azure
		netip.MustParseAddr("192.0.0.192"),     // Oracle
	}
	// The documentation ranges are left out, so that they can stand for public hosts.
	reserved = []netip.Prefix{
		netip.MustParsePrefix("0.0.0.0/8"),
		netip.MustParsePrefix("192.0.0.0/24"),
		netip.MustParsePrefix("198.18.0.0/15"),
		netip.MustParsePrefix("240.0.0.0/4"),
	}
	cgnat         = netip.MustParsePrefix("100.64.0.0/10")
	nat64         = netip.MustParsePrefix("64:ff9b::/96")
	globalUnicast = netip.MustParsePrefix("2000::/3")
)

// Classify names the class of an address, or of the IPv4 address inside a
// v4-mapped or NAT64 one. 0.0.0.0 and :: are Loopback, as they reach this machine.
func Classify(addr netip.Addr) Class {
	addr = addr.WithZone("").Unmap()
	if nat64.Contains(addr) {
		addr = netip.AddrFrom4([4]byte(addr.AsSlice()[12:]))
	}
	switch {
	case slices.Contains(metadata, addr):
		return Metadata
	case addr.IsLoopback(), addr.IsUnspecified():
		return Loopback
	case addr.IsMulticast():
		return Multicast
	case addr.IsLinkLocalUnicast():
		return LinkLocal
	case addr.IsPrivate():
		return Private
	case cgnat.Contains(addr):
		return CGNAT
	case slices.ContainsFunc(reserved, func(p netip.Prefix) bool { return p.Contains(addr) }):
		return Reserved
	case addr.Is4(), globalUnicast.Contains(addr):
		return Public
	default:
		return Reserved
	}
}

func (c Class) local() bool { return c == Loopback || c == Private }

func (c Class) forbidden() bool { return c == LinkLocal || c == Multicast || c == Metadata }
