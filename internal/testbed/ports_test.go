package testbed

import (
	"net"
	"net/netip"
	"testing"
)

func TestAnAddressCanBeBoundAndIsHandedOutOnce(t *testing.T) {
	address := Address(t)
	if claim(address) {
		t.Errorf("%s was handed out twice", address)
	}
	listener, err := net.Listen("tcp", address.String())
	if err != nil {
		t.Fatal(err)
	}
	_ = listener.Close()
}

func TestAnAddressThatAServerHasIsNotHandedOut(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	if claim(netip.MustParseAddrPort(listener.Addr().String())) {
		t.Errorf("%s was handed out", listener.Addr())
	}
}
