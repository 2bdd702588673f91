package archive

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"

	"berth.dev/berth/internal/base/filetree"
	"berth.dev/berth/internal/testbed"
)

// tarOf reads entries such as "name=text", "name->symlink", "name=>hardlink" and "folder/".
func tarOf(entries ...string) []byte {
	var out bytes.Buffer
	writer := tar.NewWriter(&out)
	for _, entry := range entries {
		header, text := &tar.Header{Name: entry, Typeflag: tar.TypeDir}, ""
		if name, target, ok := strings.Cut(entry, "->"); ok {
			header = &tar.Header{Name: name, Typeflag: tar.TypeSymlink, Linkname: target}
		} else if name, target, ok := strings.Cut(entry, "=>"); ok {
			header = &tar.Header{Name: name, Typeflag: tar.TypeLink, Linkname: target}
		} else if name, content, ok := strings.Cut(entry, "="); ok {
			header, text = &tar.Header{Name: name, Size: int64(len(content))}, content
		}
		_ = writer.WriteHeader(header)
		_, _ = io.WriteString(writer, text)
	}
	_ = writer.Close()
	return out.Bytes()
}

func zipOf(entries ...string) []byte {
	var out bytes.Buffer
	writer := zip.NewWriter(&out)
	for _, entry := range entries {
		name, text, isLink := strings.Cut(entry, "->")
		header := &zip.FileHeader{Name: name, Method: zip.Deflate}
		if isLink {
			header.SetMode(fs.ModeSymlink)
		} else {
			header.Name, text, _ = strings.Cut(entry, "=")
		}
		file, _ := writer.CreateHeader(header)
		_, _ = io.WriteString(file, text)
	}
	_ = writer.Close()
	return out.Bytes()
}

func gzipped(data []byte) []byte {
	var out bytes.Buffer
	writer, _ := gzip.NewWriterLevel(&out, gzip.BestSpeed)
	_, _ = writer.Write(data)
	_ = writer.Close()
	return out.Bytes()
}

func listing(t filetree.Tree, err error) string {
	if err != nil {
		return "error: " + err.Error()
	}
	var entries []string
	for _, name := range t.Paths() {
		data, err := t.ReadFile(name)
		if err != nil {
			return "error: " + err.Error()
		}
		entries = append(entries, name+"="+string(data))
	}
	return strings.Join(entries, " ")
}

func sectionOf(data []byte) *io.SectionReader {
	return io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data)))
}

func unpacked(t *testing.T, data []byte, subPath string) (filetree.Tree, error) {
	files := New(t.Context(), nil)
	if err := files.AddDownload("download.tgz", sectionOf(data)); err != nil {
		return filetree.Tree{}, err
	}
	return files.Tree(subPath)
}

func TestEachFormatGivesTheSameFiles(t *testing.T) {
	entries := []string{"./", "dir/", "./dir/a=1", "link->dir/a"}
	encoder, _ := zstd.NewWriter(nil)
	for name, data := range map[string][]byte{
		"tar": tarOf(entries...), "tgz": gzipped(tarOf(entries...)), "zstd": encoder.EncodeAll(tarOf(entries...), nil), "zip": zipOf(entries...),
	} {
		if got := listing(unpacked(t, data, "")); got != "dir/a=1 link=1" {
			t.Errorf("%s: %s", name, got)
		}
	}
}

func TestWhatTheRealTarWrites(t *testing.T) {
	dir, long := t.TempDir(), strings.Repeat("n", 120)
	if err := os.WriteFile(filepath.Join(dir, long), []byte("1"), 0o600); err != nil {
		t.Fatal(err)
	}
	if err := os.Link(filepath.Join(dir, long), filepath.Join(dir, "hard")); err != nil {
		t.Fatal(err)
	}
	data := testbed.Run(t, exec.Command("tar", "-C", dir, "-cf", "-", "."))
	if got := listing(unpacked(t, []byte(data), "")); got != "hard=1 "+long+"=1" {
		t.Error(got)
	}
}

func TestSubPath(t *testing.T) {
	data := tarOf("app/a=1", "app/b->a", "apple=2", "current->app")
	for subPath, want := range map[string]string{
		"app": "a=1 b=1", "./app/": "a=1 b=1", "current": "a=1 b=1", "apple": "apple=2", "ap": "is not in the source", "../x": "leaves the source",
	} {
		if got := listing(unpacked(t, data, subPath)); got != want && (!strings.HasPrefix(got, "error") || !strings.Contains(got, want)) {
			t.Errorf("%s: %s", subPath, got)
		}
	}
}

func TestAnEntryThatEscapesIsRefused(t *testing.T) {
	for i, data := range [][]byte{
		tarOf("../a=1"), tarOf("a/../../b/"), tarOf("a->/etc"), tarOf("a->../b"), tarOf("a=>../b"),
		tarOf("d/up->..", "a->d/up/../b"), zipOf("../a=1"), zipOf(`..\a=1`), zipOf("a->../b"),
	} {
		if got := listing(unpacked(t, data, "")); !strings.Contains(got, "leaves the source") {
			t.Errorf("archive %d: %s", i, got)
		}
	}
	if got := listing(unpacked(t, tarOf("d/a=1", "link->d", "link/b=2"), "")); !strings.Contains(got, "through the symlink") {
		t.Error(got)
	}
}

func TestALeadingSlashIsTheTopOfTheArchive(t *testing.T) {
	for _, data := range [][]byte{tarOf("/", "/app/", "/app/a=1", "//app/b=>/app/a"), zipOf("/app/a=1", `\app\b=1`)} {
		if got := listing(unpacked(t, data, "/app")); got != "a=1 b=1" {
			t.Error(got)
		}
	}
}

func TestAFileThatIsTooLargeFailsOnlyItsReader(t *testing.T) {
	files := New(t.Context(), nil)
	if err := files.AddFile("big", filetree.MaxFileSize+1, nil); err != nil {
		t.Fatal(err)
	}
	if got := listing(files.Tree("")); !strings.Contains(got, `"big" is larger than the limit of 128 MiB`) {
		t.Error(got)
	}
}

func TestEveryTruncationIsNoticed(t *testing.T) {
	entries := []string{"a=1", "b=" + strings.Repeat("\x00", 1500), "c=3"}
	for name, data := range map[string][]byte{"tar": tarOf(entries...), "tgz": gzipped(tarOf(entries...)), "zip": zipOf(entries...)} {
		for size := range len(data) {
			if got := listing(unpacked(t, data[:size], "")); !strings.Contains(got, "truncated or damaged") {
				t.Fatalf("%s cut to %d of %d bytes: %.80q", name, size, len(data), got)
			}
		}
	}
}

func TestLimits(t *testing.T) {
	var huge bytes.Buffer
	_ = tar.NewWriter(&huge).WriteHeader(&tar.Header{Name: "a", Size: filetree.MaxSize + 1})
	many := append(bytes.Repeat(tarOf("a/")[:tarBlock], filetree.MaxFiles+1), tarOf()...)
	links := []string{"a=" + strings.Repeat("x", 1<<20)}
	for i := range filetree.MaxSize >> 20 {
		links = append(links, fmt.Sprintf("%d=>a", i))
	}
	for want, data := range map[string][]byte{
		"unpacks to more than": gzipped(huge.Bytes()), "limit of 4096 bytes": tarOf(strings.Repeat("n", 5000) + "=1"),
		"limit of 100000 files": many, "more than the limit of 512 MiB": tarOf(links...),
	} {
		if got := listing(unpacked(t, data, "")); !strings.Contains(got, want) {
			t.Errorf("got %.100s, want %s", got, want)
		}
	}
}

func TestLayers(t *testing.T) {
	lower := tarOf("d/a=1", "d/e/b=1", "f=1")
	for want, upper := range map[string][]byte{
		"d/a=2 d/e/b=1 f=1":     tarOf("d/a=2"),
		"d/a=1 f=1":             tarOf("d/.wh.e="),
		"d/c=2 f=1":             tarOf("d/c=2", "d/.wh..wh..opq="),
		"d/a=1 d/e/b=1 f=2":     tarOf("f=2", ".wh.f="),
		"d=2 f=1":               tarOf("d=2"),
		"d/a=1 d/e/b=1 f/g=2":   tarOf("f/g=2"),
		"d/a=1 d/e/b=1 f=1 h=1": tarOf("h=>f"),
		"z=2":                   tarOf(".wh..wh..opq=", "z=2"),
	} {
		files := New(t.Context(), nil)
		for _, layer := range [][]byte{lower, gzipped(upper)} {
			if err := files.AddLayer(sectionOf(layer), 0); err != nil {
				t.Fatal(err)
			}
		}
		if got := listing(files.Tree("")); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestUnpackUndoesPack(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pieces := []string{"a", "é", "\xff", " ", "\n", strings.Repeat("long", 30), "d/"}
	for range 200 {
		files := map[string][]byte{}
		for i := range random.IntN(5) {
			name := ""
			for range random.IntN(6) {
				name += pieces[random.IntN(len(pieces))]
			}
			files[fmt.Sprintf("%s%d.txt", name, i)] = bytes.Repeat([]byte{byte(i)}, random.IntN(1100))
		}
		want, _ := filetree.New(maps.Clone(files))
		var packed bytes.Buffer
		err := Pack(&packed, want)
		if got := listing(Unpack(sectionOf(packed.Bytes()))); err != nil || got != listing(want, nil) {
			t.Fatalf("%q: %v, %.100q", want.Paths(), err, got)
		}
	}
}

func FuzzUnpack(f *testing.F) {
	for _, seed := range [][]byte{tarOf("a=1", "b->a", "c=>a", ".wh.d="), gzipped(tarOf("d/", "d/a=1")), zipOf("a=1", "b->a")} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		layers := New(t.Context(), nil)
		_ = layers.AddLayer(sectionOf(tarOf("a=1", "d/a=1")), 0)
		_ = layers.AddLayer(sectionOf(data), 0)
		layered, _ := layers.Tree("")
		downloaded, _ := unpacked(t, data, "")
		stored, _ := Unpack(sectionOf(data))
		for _, files := range []filetree.Tree{layered, downloaded, stored} {
			for _, name := range files.Paths() {
				if !filepath.IsLocal(name) {
					t.Errorf("%q escapes", name)
				}
			}
		}
	})
}
