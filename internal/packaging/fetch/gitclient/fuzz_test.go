package gitclient

import (
	"bytes"
	"crypto/ed25519"
	"encoding/base64"
	"io/fs"
	"net"
	"strings"
	"testing"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/packfile"
	"github.com/go-git/go-git/v5/plumbing/object"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp"
	"github.com/go-git/go-git/v5/storage/memory"
	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/knownhosts"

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

// The fuzzer writes a pack, and also a folder's listing, which it could not get past a pack's checksums.
func FuzzUnpack(f *testing.F) {
	objects, listing := sampleObjects()
	pack := bytes.NewBufferString("0008NAK\n")
	text := strings.Repeat("text ", 50)
	hashes := []plumbing.Hash{put(objects, plumbing.TreeObject, listing), put(objects, plumbing.BlobObject, text), put(objects, plumbing.BlobObject, text+"!")}
	if _, err := packfile.NewEncoder(pack, objects, false).Encode(hashes, 2); err != nil {
		f.Fatal(err)
	}
	f.Add(pack.Bytes(), listing)
	f.Add(append([]byte("0008NAK\n"), deltaPack(100)...), "")
	f.Fuzz(func(t *testing.T, answer []byte, listing string) {
		if unpacked, err := unpack(packp.NewUploadRequest(), answer); err == nil {
			for hash, stored := range unpacked.Objects {
				if stored.Hash() != hash {
					t.Errorf("%s is filed under %s", stored.Hash(), hash)
				}
			}
		}
		// No blob is a .gitmodules with a url, so nothing is fetched.
		objects, _ := sampleObjects()
		root, err := object.GetTree(objects, put(objects, plumbing.TreeObject, listing))
		walk := walker{within: "."}
		if err != nil || walk.addFolder(t.Context(), mount{root: root, at: "."}, root, ".") != nil {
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
