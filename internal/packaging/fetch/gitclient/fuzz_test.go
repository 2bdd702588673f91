package gitclient

import (
	"bytes"
	"crypto/ed25519"
	"encoding/base64"
	"io/fs"
	"maps"
	"net"
	"slices"
	"strings"
	"testing"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/packfile"
	"github.com/go-git/go-git/v5/storage/memory"
	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/knownhosts"

	"berth.dev/berth/internal/packaging/fetch/archive"
	"berth.dev/berth/internal/packaging/fetch/web"
)

func put(objects *memory.Storage, kind plumbing.ObjectType, content string) plumbing.Hash {
	stored := &plumbing.MemoryObject{}
	stored.SetType(kind)
	_, _ = stored.Write([]byte(content))
	hash, _ := objects.SetEncodedObject(stored)
	return hash
}

func treeEntry(modeAndName string, hash plumbing.Hash) string {
	return modeAndName + "\x00" + string(hash[:])
}

// sampleObjects returns a folder's listing, and the objects that it names.
func sampleObjects() (*memory.Storage, string) {
	objects := memory.NewStorage()
	file, outward := put(objects, plumbing.BlobObject, "a"), put(objects, plumbing.BlobObject, "../a")
	folder := put(objects, plumbing.TreeObject, treeEntry("120000 up", outward))
	return objects, treeEntry("100644 a", file) + treeEntry("120000 b", file) + treeEntry("40000 d", folder) + treeEntry("160000 m", file)
}

func packOf(objects *memory.Storage) []byte {
	var pack bytes.Buffer
	_, _ = packfile.NewEncoder(&pack, objects, false).Encode(slices.Collect(maps.Keys(objects.Objects)), 2)
	return pack.Bytes()
}

// The fuzzer writes a pack, and also a folder's listing, which it could not get past a pack's checksums.
func FuzzUnpack(f *testing.F) {
	objects, listing := sampleObjects()
	text := strings.Repeat("text ", 50)
	put(objects, plumbing.BlobObject, text)
	put(objects, plumbing.BlobObject, text+"!")
	f.Add(packOf(objects), listing)
	f.Fuzz(func(t *testing.T, pack []byte, listing string) {
		if expanded, err := expand(t.Context(), nil, bytes.NewReader(pack)); err == nil {
			for hash, stored := range expanded.byHash {
				if text, err := stored.text(); err == nil && plumbing.ComputeHash(stored.kind, text) != hash {
					t.Errorf("other content is filed under %s", hash)
				}
			}
		}
		// No blob is a .gitmodules with a url, so nothing is fetched.
		objects, _ := sampleObjects()
		root := put(objects, plumbing.TreeObject, listing)
		expanded, err := expand(t.Context(), nil, bytes.NewReader(packOf(objects)))
		walk := walker{within: ".", files: archive.New(t.Context(), nil)}
		if err != nil || walk.addFolder(t.Context(), mount{remote: &Remote{fetched: expanded}, root: root, at: "."}, root, ".") != nil {
			return
		}
		files, _ := walk.files.Tree("")
		for _, name := range files.Paths() {
			if !fs.ValidPath(strings.ToValidUTF8(name, "?")) {
				t.Errorf("%q escapes", name)
			}
		}
	})
}

func FuzzAddress(f *testing.F) {
	f.Add("git@host.invalid:org/app.git", "../lib.git")
	f.Add("https://host.invalid:443/org/app", "https://HOST.invalid/lib")
	f.Add("ssh://git@[::1]:22/~me/it's", "other.invalid:lib")
	f.Fuzz(func(t *testing.T, address, submodule string) {
		login := web.Login{Username: "user", Password: "zqxjzqxj"}
		remote, err := Client{}.Open(address, Credentials{Login: login})
		if err != nil {
			return
		}
		if remote.url.Hostname() == "" || remote.UsesSSH() && strings.HasPrefix(remote.pathOnServer(), "-") {
			t.Errorf("%q has the host %q and the path %q", address, remote.url.Hostname(), remote.pathOnServer())
		}
		other, err := remote.submodule(submodule)
		if err == nil && other.credentials.Login == login && !strings.Contains(submodule, login.Password) &&
			!strings.EqualFold(other.url.Hostname(), remote.url.Hostname()) {
			t.Errorf("the login for %s went to %s", remote, other)
		}
	})
}

func FuzzKnownHosts(f *testing.F) {
	keyOf := func(seed byte) ssh.PublicKey {
		key, _ := ssh.NewPublicKey(ed25519.NewKeyFromSeed(bytes.Repeat([]byte{seed}, ed25519.SeedSize)).Public())
		return key
	}
	key, dir := keyOf(1), f.TempDir()
	entry, encoded := knownhosts.Line([]string{"host.invalid"}, key), base64.StdEncoding.EncodeToString(key.Marshal())
	f.Add("# comment\r\n" + entry + " me\n@cert-authority " + knownhosts.Line([]string{"*.invalid", "!a.invalid", "b.invalid:2"}, keyOf(2)))
	f.Add("@revoked " + entry + "\n|1|c2FsdA==|aGFzaA== ssh-ed25519 " + encoded + "\nold.invalid 1024 35 1")
	trusts := func(text string) bool {
		known, err := readKnownHosts([]byte(text), dir)
		return err == nil && known.HostKeyCallback()("host.invalid:22", &net.TCPAddr{}, key) == nil
	}
	f.Fuzz(func(t *testing.T, text string) {
		if trusts(text) && !strings.Contains(text, encoded) {
			t.Error("a key that the file lacks is trusted")
		}
		if trusts(text + "\n@revoked " + entry + "\n" + entry) {
			t.Error("a revoked key is trusted")
		}
	})
}
