package testbed

import (
	"errors"
	"math/rand/v2"
	"net"
	"net/netip"
	"sync"
	"testing"
)

// A port that the system chose and that was then given up may go to any other
// test's server before its own program binds it, or while that program restarts.
// So these ports lie below those that systems choose from, which start at 32768 on Linux.
const (
	firstPort = 20000
	portCount = 32768 - firstPort
)

// claims are UDP sockets with the numbers of the TCP ports that were handed out.
// They keep other test processes from taking the same, and end with this one.
var claims struct {
	sync.Mutex
	sockets []*net.UDPConn
}

// ReserveAddress returns a free TCP address of loopback, for a program that cannot choose its own.
func ReserveAddress() (netip.AddrPort, error) {
	loopback := netip.MustParseAddr("127.0.0.1")
	start := rand.IntN(portCount)
	for i := range portCount {
		address := netip.AddrPortFrom(loopback, uint16(firstPort+(start+i)%portCount))
		if claim(address) {
			return address, nil
		}
	}
	return netip.AddrPort{}, errors.New("no port of loopback is free")
}

// Address is ReserveAddress for a test, which it ends if there is none.
func Address(t testing.TB) netip.AddrPort {
	t.Helper()
	address, err := ReserveAddress()
	if err != nil {
		t.Fatal(err)
	}
	return address
}

func claim(address netip.AddrPort) bool {
	socket, err := net.ListenUDP("udp", net.UDPAddrFromAddrPort(address))
	if err != nil {
		return false
	}
	listener, err := net.Listen("tcp", address.String())
	if err != nil {
		_ = socket.Close()
		return false
	}
	_ = listener.Close()
	claims.Lock()
	defer claims.Unlock()
	claims.sockets = append(claims.sockets, socket)
	return true
}
