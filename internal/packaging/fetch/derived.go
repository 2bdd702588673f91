package fetch

import (
	"encoding/json"
	"fmt"
	"os"

	"berth.dev/berth/internal/base/buildinfo"
	"berth.dev/berth/internal/packaging/fetch/cache"
)

// Derived caches, as JSON, what this build of berth computes from fetched
// files. inputs must digest all that compute reads, so that only a caller who
// has those can find the result. The result must hold no secret.
func Derived[T any](f *Fetcher, inputs string, compute func() (T, error)) (T, error) {
	key := cache.NewKey("derived", thisBuild(), inputs)
	record, _ := f.cache.Record(key)
	var stored T
	if text, ok := f.cache.Blob(record.Blob); ok && json.Unmarshal(text, &stored) == nil {
		return stored, nil
	}
	result, err := compute()
	if err != nil {
		return result, err
	}
	if text, err := json.Marshal(result); err == nil {
		if digest, err := f.cache.PutBlob(text); err == nil {
			_ = f.cache.PutRecord(key, cache.Record{Blob: digest})
		}
	}
	return result, nil
}

// thisBuild also tells apart development builds, which share a version.
func thisBuild() string {
	path, _ := os.Executable()
	if program, err := os.Stat(path); err == nil {
		return fmt.Sprint(buildinfo.String(), program.Size(), program.ModTime().UnixNano())
	}
	return buildinfo.String()
}
