package gitclient

import (
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"strings"
	"testing"
)

// deltaPack is a few bytes that promise an object of any size.
func deltaPack(resultSize uint64) []byte {
	delta := binary.AppendUvarint([]byte{1}, resultSize)
	pack := bytes.NewBufferString("PACK\x00\x00\x00\x02\x00\x00\x00\x01")
	const referenceDelta = 7
	pack.WriteByte(referenceDelta<<4 | byte(len(delta)))
	pack.Write(make([]byte, 20))
	writer := zlib.NewWriter(pack)
	_, _ = writer.Write(delta)
	_ = writer.Close()
	return pack.Bytes()
}

func TestAPackIsMeasuredBeforeItIsExpanded(t *testing.T) {
	if err := checkPackSize(deltaPack(100)); err != nil {
		t.Error(err)
	}
	for want, pack := range map[string][]byte{
		"limit of 512 MiB":        deltaPack(1 << 63),
		"limit of 500000 objects": []byte("PACK\x00\x00\x00\x02\xff\xff\xff\xff"),
		"truncated or damaged":    deltaPack(100)[:36],
	} {
		if err := checkPackSize(pack); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestAddressesAndThoseOfTheirSubmodules(t *testing.T) {
	for _, test := range []struct{ address, shown, submodule, want string }{
		{"git@host.invalid:org/app.git", "host.invalid:org/app.git", "../lib.git", "host.invalid:org/lib.git"},
		{"git@host.invalid:/srv/app", "ssh://host.invalid/srv/app", "./lib", "ssh://host.invalid/srv/app/lib"},
		{"https://user:word@host.invalid/org/app", "https://host.invalid/org/app", "../../other/lib", "https://host.invalid/other/lib"},
	} {
		remote, err := Client{}.Open(test.address, Credentials{})
		if err != nil {
			t.Fatal(err)
		}
		submodule, err := remote.submodule(test.submodule)
		if err != nil || remote.String() != test.shown || submodule.String() != test.want {
			t.Errorf("%s: got %s and %s, %v", test.address, remote, submodule, err)
		}
		if _, err := remote.submodule("file:///srv/lib"); err == nil {
			t.Error("a submodule on the local disk was accepted")
		}
	}
}
