// Package ballast prepares the heap of a command that soon ends. Left alone,
// collections take a third of a small render, and page faults a fifth.
//
// It imports only the standard library, so that it is set up before the other libraries allocate.
package ballast

// Never touched, so it takes no real memory. The collector lets as much again be allocated between cycles.
var weight = make([]byte, 32<<20) //nolint:unused // holding it is its use

// Drop is for a process that runs on, to which memory matters more.
func Drop() {
	weight = nil
	dropHugePages()
}
