//go:build !race

package ytt

import "sync"

// sharedTurn lets runs overlap. ytt writes three things with no lock, and none can change a result:
//
//   - Starlark's resolve.Allow flags, which it only ever sets to true;
//   - whether it has warned about its math module, on an output that is discarded;
//   - a counter, from which each template takes one number to name its own private functions.
//
// Each is one machine word, so a read gives a value that was written. Look for others when ytt is upgraded.
func sharedTurn() sync.Locker { return turn.RLocker() }
