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
	if stored, cached := getJSON[T](f.cache, key); cached {
		return stored, nil
	}
	result, err := compute()
	if err != nil {
		return result, err
	}
	putJSON(f.cache, key, result)
	return result, nil
}

// getJSON returns what putJSON stored under key.
func getJSON[T any](from *cache.Cache, key cache.Key) (value T, cached bool) {
	record, _ := from.Record(key)
	text, cached := from.Blob(record.Blob)
	if !cached {
		return value, false
	}
	err := json.Unmarshal(text, &value)
	return value, err == nil
}

// putJSON gives up in silence, since its callers can do without the cache.
func putJSON[T any](to *cache.Cache, key cache.Key, value T) {
	text, err := json.Marshal(value)
	if err != nil {
		return
	}
	if digest, err := to.PutBlob(text); err == nil {
		_ = to.PutRecord(key, cache.Record{Blob: digest})
	}
}

// thisBuild also tells apart development builds, which share a version.
func thisBuild() string {
	path, _ := os.Executable()
	if program, err := os.Stat(path); err == nil {
		return fmt.Sprint(buildinfo.String(), program.Size(), program.ModTime().UnixNano())
	}
	return buildinfo.String()
}
