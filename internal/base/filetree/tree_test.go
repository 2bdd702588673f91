package filetree

import (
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
		"/etc/a":                                "is absolute",
		"a->/etc":                               `symlink "a" leaves the source`,
		"d/a->../../x":                          `symlink "d/a" leaves the source`,
		"x d/e/up->../../f f/g b->d/e/up/../..": `symlink "b" leaves the source`,
		"a->b b->a":                             "loop",
		"d/f d/a->.":                            "a folder that contains it",
		"a/l->../b b/l->../a":                   "a folder that contains it",
		"a->d a/f":                              "written through the symlink",
		"a a/b":                                 "both a file and the folder",
	} {
		if _, err := build(strings.Fields(entries)...); err == nil || !strings.Contains(err.Error(), want) {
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
	if _, err := Load(filepath.Dir(name)); err == nil || !strings.Contains(err.Error(), "larger than the limit") {
		t.Errorf("got %v", err)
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
