// Package engine is what every template engine looks like to render. Each
// engine has a folder here, which alone imports its library. An engine touches
// no network, disk or environment.
package engine

import (
	"context"
	"fmt"

	"berth.dev/berth/internal/base/filetree"
	"berth.dev/berth/internal/base/manifest"
	"berth.dev/berth/internal/packaging/render/values"
)

// StreamPath is the path by which a step reads the previous step's output.
const StreamPath = "-"

// Engine is one step, with its settings.
type Engine interface {
	Run(ctx context.Context, in Input) (Output, error)
}

// Input is all that a step may read.
type Input struct {
	Files filetree.Tree
	// Stream is the previous step's output. HasStream tells an empty one from none.
	Stream    manifest.Stream
	HasStream bool
	// Values are in order of precedence: later wins.
	Values []values.File
	// Explain asks for Output.Defaults.
	Explain bool
}

// Output is what a step made.
type Output struct {
	// Stream replaces the previous one.
	Stream manifest.Stream
	// ReadStream says that the step used Input.Stream. Otherwise render warns that it is dropped.
	ReadStream bool
	// Warnings are shown as they are, so they hold names and never values.
	Warnings []string
	// Notes are warnings that may hold a value, so render masks them.
	Notes []string
	// Defaults are the values that Input.Values override, in order of precedence.
	Defaults []values.Setting
	// UnresolvedImages are tags that no lock covers.
	UnresolvedImages []string
}

// OwnError is an error in berth's own words, which holds no value. Every other
// error from an engine is masked before anyone sees it.
type OwnError struct{ error }

// Errorf returns an OwnError.
func Errorf(format string, args ...any) error { return OwnError{fmt.Errorf(format, args...)} }

// ErrNoStream is the error of a step that reads "-" when no step before it made output.
var ErrNoStream = Errorf(`path "-" is the previous step's output, and no earlier step made any; remove it, or add a step before this one`)

// PathsOrDefault returns what ytt and kbld read: the given paths, else the
// stream if there is one, else every file.
func PathsOrDefault(paths []string, in Input) []string {
	switch {
	case len(paths) > 0:
		return paths
	case in.HasStream:
		return []string{StreamPath}
	}
	return []string{"."}
}
