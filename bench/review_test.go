package bench

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"berth.dev/berth/internal/testbed"
)

// BenchmarkDiffAgainst compares `berth diff --against` on 1,000 Apps, of which one has changed, with one render of them all.
func BenchmarkDiffAgainst(b *testing.B) {
	dir := b.TempDir()
	write := func(stream []byte) {
		if err := os.WriteFile(filepath.Join(dir, "apps.yaml"), stream, 0o600); err != nil {
			b.Fatal(err)
		}
	}
	inDir := func(words ...string) job { return job{dir: dir, pipelines: [][]commandLine{{words}}} }
	apps := workload(1000)
	write(apps)
	inDir("git", "init").time(b)
	inDir("git", "add", ".").time(b)
	inDir("git", "-c", "user.name=bench", "-c", "user.email=bench@example.com", "commit", "--message=Add the Apps").time(b)
	write(bytes.Replace(apps, []byte("greeting: hello"), []byte("greeting: welcome"), 1))

	berth := testbed.Program(b, "berth")
	// The exit code 1 says that there is a change.
	diff := inDir("sh", "-c", `"$0" diff --offline -f apps.yaml --against HEAD -o markdown; [ $? = 1 ]`, berth)
	took := medians(b, diff, inDir(berth, "render", "--offline", "-f", "apps.yaml"))
	reportRatio(b, took[0], took[1], "render")
}
