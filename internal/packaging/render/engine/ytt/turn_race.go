//go:build race

package ytt

import "sync"

// sharedTurn lets one run go at a time, or the race detector would report the writes that turn.go lists.
func sharedTurn() sync.Locker { return &turn }
