package filetree

import (
	"bytes"
	"crypto/sha256"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// build takes entries as "path" or "link->target". A file holds its own path.
func build(entries ...string) (Tree, error) {
	var b Builder
	for _, entry := range entries {
		var err error
		if name, target, isLink := strings.Cut(entry, "->"); isLink {
			err = b.AddLink(name, target)
		} else {
			err = b.Add(name, []byte(name))
		}
		if err != nil {
			return Tree{}, err
		}
	}
	return b.Tree()
}

func TestWhatLeavesTheSourceIsRefused(t *testing.T) {
	for entries, want := range map[string]string{
		"../a":                                  "leaves the source",
		"a/../../b":                             "leaves the source",
		"/../a":                                 "leaves the source",
		"a->/etc":                               `symlink "a" leaves the source`,
		"d/a->../../x":                          `symlink "d/a" leaves the source`,
		"x d/e/up->../../f f/g b->d/e/up/../..": `symlink "b" leaves the source`,
		"a->b b->a":                             "loop",
		"d/f d/a->.":                            "a folder that contains it",
		"a/l->../b b/l->../a":                   "a folder that contains it",
		"a->d a/f":                              "written through the symlink",
		"a a/b":                                 "both a file and the folder",
	} {
		files, err := build(strings.Fields(entries)...)
		if err == nil {
			_, err = files.Select(".")
		}
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", entries, err, want)
		}
	}
}

func TestLinksInsideTheSourceBecomeCopies(t *testing.T) {
	files, err := build("d/f", "d/g->f", "e->d", "dangling->nothing")
	if want := []string{"d/f", "d/g", "e/f", "e/g"}; err != nil || !slices.Equal(files.Paths(), want) {
		t.Fatalf("got %v, %v; want %v", files.Paths(), err, want)
	}
	if data, _ := files.Read("e/g"); string(data) != "d/f" {
		t.Errorf("e/g holds %q", data)
	}
}

func TestSelectTakesAFolderAndNotItsNamesakes(t *testing.T) {
	files, _ := build("config/a", "config/b/c", "config.yaml", "config0/d", "config-x/e")
	sub, err := files.Sub("./config/")
	if want := []string{"a", "b/c"}; err != nil || !slices.Equal(sub.Paths(), want) {
		t.Errorf("got %v, %v; want %v", sub.Paths(), err, want)
	}
	if _, err := files.Select("confg"); err == nil || !strings.Contains(err.Error(), `did you mean "config"`) {
		t.Errorf("got %v", err)
	}
}

func TestDigestFollowsPathsAndContents(t *testing.T) {
	digests := map[string]bool{}
	for _, files := range []map[string][]byte{{}, {"a": nil}, {"a": []byte("b")}, {"ab": nil}, {"a": nil, "b": nil}} {
		made, _ := New(files)
		wire, _ := made.MarshalBinary()
		var received Tree
		if err := received.UnmarshalBinary(wire); err != nil || received.Digest() != made.Digest() || digests[made.Digest()] {
			t.Errorf("%v: the digest is not its own (%v)", files, err)
		}
		digests[made.Digest()] = true
	}
}

func TestLoadRefusesAHugeFileWithoutReadingIt(t *testing.T) {
	name := filepath.Join(t.TempDir(), "huge")
	if err := os.WriteFile(name, nil, 0o600); err != nil || os.Truncate(name, 1<<40) != nil {
		t.Fatal("cannot make a sparse file", err)
	}
	files, err := Load(filepath.Dir(name))
	if err != nil {
		t.Fatal(err)
	}
	if _, err := files.ReadFile("huge"); err == nil || !strings.Contains(err.Error(), "larger than the limit") {
		t.Errorf("got %v", err)
	}
}

func TestALeadingSlashIsTheTopOfTheTree(t *testing.T) {
	files, _ := build("/config/a", "//config/b")
	for _, name := range []string{"/config", "//config/", "/other/../config"} {
		if sub, err := files.Sub(name); err != nil || !slices.Equal(sub.Paths(), []string{"a", "b"}) {
			t.Errorf("%s: got %v, %v", name, sub.Paths(), err)
		}
	}
}

func TestAnOddLinkFailsOnlyItsReader(t *testing.T) {
	files, err := build("config/a", "out->/tmp", "docs/self->.")
	if err != nil {
		t.Fatal(err)
	}
	if _, err := files.Select("config"); err != nil {
		t.Error(err)
	}
	for _, name := range []string{"out", "out/a.yml"} {
		if _, err := files.List(name); err == nil || !strings.Contains(err.Error(), `symlink "out" leaves`) {
			t.Errorf("%s: got %v", name, err)
		}
	}
	if _, err := fs.ReadFile(files.FS(), "docs/self"); err == nil || !strings.Contains(err.Error(), "contains it") {
		t.Errorf("got %v", err)
	}
}

// Revisions store digests, so a change here would look like a change of every source.
func TestTheDigestIsTheSameInMemoryOnDiskAndInEveryRelease(t *testing.T) {
	disk := []byte("..text..")
	var b Builder
	_ = b.AddContent("a", OnDisk(io.NewSectionReader(bytes.NewReader(disk), 2, 4), sha256.Sum256([]byte("text"))))
	onDisk, _ := b.Tree()
	inMemory, _ := New(map[string][]byte{"a": []byte("text")})
	const want = "sha256:3d700d3029b4bbcfa161ef95b6b1a32fa5773492b7da4e937b3a2d976f77151e"
	if onDisk.Digest() != want || inMemory.Digest() != want {
		t.Errorf("got %s and %s", onDisk.Digest(), inMemory.Digest())
	}

	wire, _ := onDisk.MarshalBinary()
	var received Tree
	if err := received.UnmarshalBinary(wire); err != nil || bytes.Contains(wire, []byte("text")) {
		t.Fatalf("the content crossed, or %v", err)
	}
	received = received.WithOpener(func(name string) (io.ReadCloser, error) { return onDisk.Content(name).Open() })
	if data, err := received.ReadFile("a"); string(data) != "text" || received.Digest() != want {
		t.Errorf("got %q, %v", data, err)
	}
	disk[2] = 'n'
	if _, err := received.ReadFile("a"); err == nil || !strings.Contains(err.Error(), "has changed") {
		t.Errorf("got %v", err)
	}
}

func TestATreeWithOnlyBlankFilesIsEmpty(t *testing.T) {
	for text, want := range map[string]bool{"": true, "\r\n": true, "a": false} {
		files, _ := New(map[string][]byte{"blank": nil, "a": []byte(text)})
		if files.IsEmpty() != want {
			t.Errorf("%q: IsEmpty is %v", text, !want)
		}
	}
}

func FuzzBuilder(f *testing.F) {
	f.Add("d/f d/g->f e->d")
	f.Add("a->../x b->a/./.. c//d")
	f.Fuzz(func(t *testing.T, entries string) {
		files, _ := build(strings.Fields(strings.ToValidUTF8(entries, "?"))...)
		for _, name := range files.Paths() {
			if !fs.ValidPath(name) || files.IsDir(name) {
				t.Errorf("the tree holds the file %q", name)
			}
		}
	})
}
