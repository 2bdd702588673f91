package fetch_test

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	"sigs.k8s.io/yaml"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	"berth.dev/berth/internal/base/filetree"
	"berth.dev/berth/internal/packaging/fetch"
	"berth.dev/berth/internal/packaging/fetch/web"
	"berth.dev/berth/internal/packaging/references"
	"berth.dev/berth/internal/testbed/webserver"
)

type files = map[string]string

// client fetches as a new process would each time, with one cache. Its Secret "login" opens the test servers.
type client struct {
	*testing.T
	options fetch.Options
	secrets references.Store
}

func newClient(t *testing.T, server *webserver.Server) *client {
	patience := web.Patience{FirstDelay: time.Millisecond, Stall: time.Minute}
	c := &client{t, fetch.Options{CacheDir: t.TempDir(), CACerts: server.CA(), Patience: patience}, references.New("demo")}
	c.secret("login", files{"username": webserver.Username, "password": webserver.Password})
	return c
}

func (c *client) secret(name string, entries files) {
	data := references.Data{}
	for key, value := range entries {
		data[key] = []byte(value)
	}
	c.secrets.Entries[references.Key{Kind: references.Secret, Name: name}] = data
}

func (c *client) fetcher() *fetch.Fetcher {
	fetcher := must(fetch.New(c.options))
	c.Cleanup(fetcher.Close)
	return fetcher
}

// appSpec reads one fetch, or a whole spec if the text starts with "fetch:".
func appSpec(format string, args ...any) (spec kappctrl.AppSpec) {
	text := fmt.Sprintf(format, args...)
	if !strings.HasPrefix(text, "fetch:") {
		text = "fetch: [{" + text + "}]"
	}
	must(0, yaml.UnmarshalStrict([]byte(text), &spec))
	return spec
}

func (c *client) fetch(format string, args ...any) (fetch.Result, error) {
	return c.fetcher().Fetch(c.Context(), appSpec(format, args...), c.secrets, nil)
}

func (c *client) get(format string, args ...any) fetch.Result {
	c.Helper()
	result, err := c.fetch(format, args...)
	if err != nil {
		c.Fatal(err)
	}
	return result
}

func (c *client) gives(want files, format string, args ...any) fetch.Result {
	c.Helper()
	result := c.get(format, args...)
	if got := contents(result.Files); !maps.Equal(got, want) {
		c.Errorf("%s\n got %q\nwant %q", fmt.Sprintf(format, args...), got, want)
	}
	return result
}

// fails also checks that the failure shows no password and adds nothing to the cache.
func (c *client) fails(phrase, format string, args ...any) {
	c.Helper()
	before := c.cached()
	_, err := c.fetch(format, args...)
	if err == nil || !strings.Contains(err.Error(), phrase) || strings.Contains(err.Error(), webserver.Password) {
		c.Errorf("%s\n got error: %v\nwant %q, and no password", fmt.Sprintf(format, args...), err, phrase)
	}
	if after := c.cached(); !slices.Equal(before, after) {
		c.Errorf("the cache went from %q to %q", before, after)
	}
}

// failsToRead checks that a fetch works, and that one of its files is unreadable.
func (c *client) failsToRead(name, phrase, format string, args ...any) {
	c.Helper()
	// The second fetch comes from the cache.
	for range 2 {
		_, err := c.get(format, args...).Files.ReadFile(name)
		if err == nil || !strings.Contains(err.Error(), phrase) {
			c.Errorf("%s\n got error: %v\nwant %q", fmt.Sprintf(format, args...), err, phrase)
		}
	}
}

func (c *client) cached() (paths []string) {
	_ = filepath.WalkDir(c.options.CacheDir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			paths = append(paths, path)
		}
		return nil
	})
	return paths
}

// costs checks the requests since the last look.
func (c *client) costs(server *webserver.Server, want ...string) {
	c.Helper()
	if got := server.Requests(); !slices.Equal(got, want) {
		c.Errorf("requests: got %q, want %q", got, want)
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func contents(t filetree.Tree) files {
	all := files{}
	for _, name := range t.Paths() {
		data, _ := t.Read(name)
		all[name] = string(data)
	}
	return all
}

func treeOf(entries files) filetree.Tree {
	all := map[string][]byte{}
	for name, text := range entries {
		all[name] = []byte(text)
	}
	return must(filetree.New(all))
}

// tgz makes a symbolic link of each text that starts with "->".
func tgz(entries files) []byte {
	var out bytes.Buffer
	zipped := gzip.NewWriter(&out)
	writer := tar.NewWriter(zipped)
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		if target, isLink := strings.CutPrefix(entries[name], "->"); isLink {
			must(0, writer.WriteHeader(&tar.Header{Name: name, Typeflag: tar.TypeSymlink, Linkname: target}))
			continue
		}
		must(0, writer.WriteHeader(&tar.Header{Name: name, Mode: 0o644, Size: int64(len(entries[name]))}))
		must(writer.Write([]byte(entries[name])))
	}
	must(0, writer.Close())
	must(0, zipped.Close())
	return out.Bytes()
}

func imageOf(layers ...files) v1.Image {
	image := empty.Image
	for _, layer := range layers {
		image = must(mutate.AppendLayers(image, must(tarball.LayerFromReader(bytes.NewReader(tgz(layer)))))) //nolint:staticcheck // the bytes are at hand
	}
	return image
}

func bundleOf(entries files) v1.Image {
	return must(mutate.Config(imageOf(entries), v1.Config{Labels: map[string]string{"dev.carvel.imgpkg.bundle": "true"}}))
}

func lockOf(images ...string) string {
	text := "apiVersion: imgpkg.carvel.dev/v1alpha1\nkind: ImagesLock\nimages:\n"
	for i, image := range images {
		text += fmt.Sprintf("- image: %s\n  annotations: {kbld.carvel.dev/id: image%d}\n", image, i)
	}
	return text
}

// asPowerShellSaves returns ASCII text as `>` writes it: UTF-16 with CRLF.
func asPowerShellSaves(text string) string {
	saved := "\xff\xfe"
	for _, character := range strings.ReplaceAll(text+"\n", "\n", "\r\n") {
		saved += string(character) + "\x00"
	}
	return saved
}
