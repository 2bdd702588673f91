package worker

import (
	"crypto/sha256"
	"io"
	"strings"
	"testing"

	"berth.dev/berth/internal/base/filetree"
)

// unreadDisk fails the test when it is read.
type unreadDisk struct{ t *testing.T }

func (d unreadDisk) ReadAt([]byte, int64) (int, error) {
	d.t.Error("a file that no step reads was read")
	return 0, io.EOF
}

func TestAWorkerGetsOnlyTheFilesOnDiskThatAStepReads(t *testing.T) {
	bothWays(t, Options{}, func(t *testing.T, runner Runner) {
		template := io.NewSectionReader(strings.NewReader(greeting), 0, int64(len(greeting)))
		video := io.NewSectionReader(unreadDisk{t}, 0, 100<<20)
		var builder filetree.Builder
		_ = builder.AddContent("a b&c/app.yml", filetree.OnDisk(template, sha256.Sum256([]byte(greeting))))
		_ = builder.AddContent("docs/tour.mp4", filetree.OnDisk(video, filetree.Checksum{}))
		in := inputs(t, "")
		in.Files, _ = builder.Tree()
		result, err := runner.Run(t.Context(), in)
		if err != nil || len(result.Objects) != 1 || result.Objects[0].Name != "greeting" {
			t.Errorf("objects = %s, err = %v", result.Objects.YAML(), err)
		}
	})
}
