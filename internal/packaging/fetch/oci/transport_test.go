package oci

import "testing"

func TestWhichHostsAreInternal(t *testing.T) {
	for host, want := range map[string]bool{
		"registry.tools.svc": true, "registry.tools.svc.cluster.local.": true, "localhost": true, "172.16.0.1": true, "fd12::1": true,
		"svc.example.com": false, "notlocal": false, "192.0.2.1": false, "169.254.1.1": false, "fe80::1": false,
	} {
		if isInternal(host) != want {
			t.Errorf("%s: want %v", host, want)
		}
	}
}
