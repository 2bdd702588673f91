package cache

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"
)

func content(fill byte, size int) []byte { return bytes.Repeat([]byte{fill}, size) }

func put(t *testing.T, c *Cache, data []byte, age time.Duration) string {
	digest, err := c.PutBlob(data)
	if err != nil {
		t.Fatal(err)
	}
	if err := os.Chtimes(filepath.Join(c.dir, blobs, digest), time.Time{}, time.Now().Add(-age)); err != nil {
		t.Fatal(err)
	}
	return digest
}

func TestTheLeastRecentlyUsedIsEvicted(t *testing.T) {
	c := New(t.TempDir(), 25_000)
	used, unused := put(t, c, content(1, 10_000), 2*time.Hour), put(t, c, content(2, 10_000), time.Hour)
	c.Blob(used)
	newest := put(t, c, content(3, 10_000), 0)
	if _, err := c.PutBlob(content(4, 30_000)); err == nil {
		t.Error("a blob larger than the cache was accepted")
	}
	for digest, want := range map[string]bool{used: true, unused: false, newest: true} {
		if _, kept := c.Blob(digest); kept != want {
			t.Errorf("%s: kept is %v", digest, kept)
		}
	}
}

func TestOnlyItsOwnerCanReadTheCache(t *testing.T) {
	c := New(t.TempDir(), 1<<20)
	digest := put(t, c, []byte("private"), 0)
	for _, path := range []string{c.dir, filepath.Join(c.dir, blobs, digest)} {
		if info, err := os.Stat(path); err != nil || info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s: %v, %v", path, info, err)
		}
	}
}

func TestKeysKeepTheirPartsApart(t *testing.T) {
	if NewKey("ab", "c") == NewKey("a", "bc") || NewKey(`a" "b`) == NewKey("a", "b") {
		t.Error("different parts gave one key")
	}
}

const writerDir = "CACHE_TEST_WRITER"

// writeForever holds a lock, and replaces and evicts as fast as it can.
func writeForever(dir string) {
	c := New(dir, 3<<20)
	defer c.Lock(context.Background(), NewKey("held", os.Getenv("CACHE_TEST_NAME")))()
	for i := 0; ; i++ {
		digest, err := c.PutBlob(content(byte(i%5), 1<<20))
		if err != nil || c.PutRecord(NewKey("latest"), Record{Blob: digest}) != nil {
			os.Exit(1)
		}
		fmt.Println("wrote")
	}
}

func TestWritersThatAreKilledLeaveNothingTornOrLocked(t *testing.T) {
	if dir := os.Getenv(writerDir); dir != "" {
		writeForever(dir)
	}
	dir := t.TempDir()
	c := New(dir, 3<<20)
	var writers []*exec.Cmd
	var outputs []*bufio.Scanner
	for i := range 4 {
		cmd := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
		cmd.Env = append(os.Environ(), writerDir+"="+dir, fmt.Sprint("CACHE_TEST_NAME=", i))
		out, _ := cmd.StdoutPipe()
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = cmd.Process.Kill() })
		writers, outputs = append(writers, cmd), append(outputs, bufio.NewScanner(out))
	}
	for i, writer := range writers {
		for range 5 {
			if !outputs[i].Scan() {
				t.Fatal("a writer failed")
			}
		}
		_ = writer.Process.Kill()
		_ = writer.Wait()
		c.Lock(t.Context(), NewKey("held", fmt.Sprint(i)))()
	}
	for _, file := range c.list(blobs) {
		if _, whole := c.Blob(filepath.Base(file.path)); !whole {
			t.Errorf("%s is torn", file.path)
		}
	}
	for _, file := range c.list(scratch) {
		_ = os.Chtimes(file.path, time.Time{}, time.Now().Add(-2*abandonedAfter))
	}
	put(t, c, []byte("next"), 0)
	if left := c.list(scratch); len(left) > 0 {
		t.Errorf("left behind: %v", left)
	}
}
