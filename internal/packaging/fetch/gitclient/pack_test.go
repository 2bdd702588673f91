package gitclient

import (
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/packfile"
)

func appendObject(pack *bytes.Buffer, kind plumbing.ObjectType, afterHeader, content []byte) {
	size := len(content)
	next := byte(kind)<<4 | byte(size&0xf)
	for size >>= 4; size > 0; size >>= 7 {
		pack.WriteByte(next | 0x80)
		next = byte(size & 0x7f)
	}
	pack.WriteByte(next)
	pack.Write(afterHeader)
	writer := zlib.NewWriter(pack)
	_, _ = writer.Write(content)
	_ = writer.Close()
}

// deltaPack holds a delta, and after it its base.
func deltaPack(base, delta []byte) []byte {
	pack := bytes.NewBufferString("PACK\x00\x00\x00\x02\x00\x00\x00\x02")
	hash := plumbing.ComputeHash(plumbing.BlobObject, base)
	appendObject(pack, plumbing.REFDeltaObject, hash[:], delta)
	appendObject(pack, plumbing.BlobObject, nil, base)
	return pack.Bytes()
}

func TestAPackIsMeasuredBeforeItIsExpanded(t *testing.T) {
	promising := func(size uint64) []byte { return deltaPack([]byte("a"), binary.AppendUvarint([]byte{1}, size)) }
	for want, pack := range map[string][]byte{
		"limit of 512 MiB":        promising(1 << 63),
		"limit of 500000 objects": []byte("PACK\x00\x00\x00\x02\xff\xff\xff\xff"),
		"does not fit its base":   promising(100),
		"truncated or damaged":    promising(0)[:36],
	} {
		if _, err := expand(t.Context(), nil, bytes.NewReader(pack)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestADeltaGivesTheObjectThatItWasMadeFrom(t *testing.T) {
	random := rand.NewChaCha8([32]byte{})
	numbers := rand.New(random)
	for range 30 {
		base := make([]byte, 1+numbers.IntN(300_000))
		_, _ = random.Read(base)
		// Pieces in any order make copies that go forwards and backwards.
		var target []byte
		for range numbers.IntN(8) {
			start := numbers.IntN(len(base))
			target = append(target, base[start:start+numbers.IntN(len(base)-start)]...)
			target = append(target, "inserted"...)
		}
		objects, err := expand(t.Context(), nil, bytes.NewReader(deltaPack(base, packfile.DiffDelta(base, target))))
		if err != nil || !objects.has(plumbing.ComputeHash(plumbing.BlobObject, target)) {
			t.Fatalf("from %d bytes to %d: %v", len(base), len(target), err)
		}
	}
}

func TestAddressesAndThoseOfTheirSubmodules(t *testing.T) {
	for _, test := range []struct{ address, shown, submodule, want string }{
		{"git@host.invalid:org/app.git", "host.invalid:org/app.git", "../lib.git", "host.invalid:org/lib.git"},
		{"git@host.invalid:/srv/app", "ssh://host.invalid/srv/app", "./lib", "ssh://host.invalid/srv/app/lib"},
		{"me@corp@host.invalid:app", "host.invalid:app", "./lib", "host.invalid:app/lib"},
		{"[git@host.invalid:2222]:/app", "ssh://host.invalid:2222/app", "../lib", "ssh://host.invalid:2222/lib"},
		{"git@[::1]:app", "[::1]:app", "git+ssh://host.invalid/lib", "ssh://host.invalid/lib"},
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
