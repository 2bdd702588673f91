package cache

import (
	"os"
	"path/filepath"
	"slices"
	"time"
)

// abandonedAfter is longer than any fetch may take.
const abandonedAfter = time.Hour

// blockSize is the least that a file takes on disk.
const blockSize = 4096

type storedFile struct {
	path string
	size int64
	used time.Time
}

// evict removes what killed writers left, then the least recently used files
// until the rest fit.
func (c *Cache) evict() {
	for _, file := range c.list(scratch) {
		if time.Since(file.used) > abandonedAfter {
			_ = os.Remove(file.path)
		}
	}
	files := append(c.list(blobs), c.list(records)...)
	slices.SortFunc(files, func(a, b storedFile) int { return b.used.Compare(a.used) })
	var total int64
	for _, file := range files {
		total += file.size
		if total > c.limit {
			_ = os.Remove(file.path)
		}
	}
}

func (c *Cache) list(folder string) []storedFile {
	dir := filepath.Join(c.dir, folder)
	entries, _ := os.ReadDir(dir)
	var files []storedFile
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil {
			files = append(files, storedFile{filepath.Join(dir, entry.Name()), max(info.Size(), blockSize), info.ModTime()})
		}
	}
	return files
}
