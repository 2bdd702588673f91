// Package engine is what every template engine looks like to render. Each
// engine has a folder here, which alone imports its library. An engine touches
// no network, disk or environment.
//
//   - kind.go has the Kind that an engine's folder declares. steps/engines.go lists them.
//   - engine.go has one run of an engine: its Input, what it Reads of that, and its errors.
//   - output.go has its Output, which a revision stores.
package engine

import (
	"context"
	"fmt"
	"path"
	"slices"
	"time"

	"berth.dev/berth/internal/base/filetree"
	"berth.dev/berth/internal/base/manifest"
	"berth.dev/berth/internal/packaging/render/facts"
	"berth.dev/berth/internal/packaging/render/generated"
	"berth.dev/berth/internal/packaging/render/values"
)

// StreamPath is the path by which a step reads the previous step's output.
const StreamPath = "-"

// Engine is one step, with its settings.
type Engine interface {
	Run(ctx context.Context, in Input) (Output, error)
	// Reads says which part of in the output depends on. While that part and
	// the facts that Run asked for stay the same, the step keeps its output.
	Reads(in Input) Reads
}

// Input is all that a step may read.
type Input struct {
	Files filetree.Tree
	// Stream is the previous step's output. HasStream tells an empty one from none.
	Stream    manifest.Stream
	HasStream bool
	// Values are in order of precedence: later wins.
	Values []values.File
	// Cluster gives facts about the cluster, and notes which were read.
	Cluster *facts.Inquiry
	// Generated has the random values that earlier renders drew for this slot.
	Generated generated.Request
	History   History
	Now       time.Time
	// Explain asks for Output.Defaults.
	Explain bool
}

// History is where a render stands among the App's revisions.
type History struct {
	// Revision is the number of the one being made. Zero means 1.
	Revision int
	// IsUpgrade says that an earlier one was deployed.
	IsUpgrade bool
	// Releases are the slot's Helm releases in the earlier one, as NAMESPACE/NAME.
	// It is nil when there is no record of that revision.
	Releases map[string]bool
}

// Reads is a step's own inputs. Revisions store their digest, so a setting
// that is added later must leave Settings as they were while it is unset.
type Reads struct {
	// Settings are the step's fields and values, as text.
	Settings []string
	// Paths are files and folders of Input.Files, or StreamPath.
	Paths []string
}

// ValuesTexts returns the text of each values file, for Reads.Settings.
func (in Input) ValuesTexts() []string {
	texts := make([]string, len(in.Values))
	for i, file := range in.Values {
		texts[i] = string(file.Text)
	}
	return texts
}

// OwnError is an error in berth's own words, which holds no value. Every other
// error from an engine is masked before anyone sees it.
type OwnError struct{ error }

// Unwrap lets a caller see a missing Secret behind the error.
func (e OwnError) Unwrap() error { return e.error }

// Errorf returns an OwnError.
func Errorf(format string, args ...any) error { return OwnError{fmt.Errorf(format, args...)} }

// ErrNoStream is the error of a step that reads "-" when no step before it made output.
var ErrNoStream = Errorf(`path "-" is the previous step's output, and no earlier step made any; remove it, or add a step before this one`)

// Select reads the file at a path that a user wrote or, below that folder, the
// files with one of the extensions. Other files are not read, and so cannot fail the step.
func Select(files filetree.Tree, name string, extensions ...string) ([]filetree.File, error) {
	listed, err := files.List(name)
	if err != nil {
		return nil, err
	}
	// List has checked the path.
	named, _ := filetree.Clean(name)
	var selected []filetree.File
	for _, file := range listed {
		isWanted := file.Path == named || slices.Contains(extensions, path.Ext(file.Path))
		if !isWanted && !MayBeFolder(files, file.Path) {
			continue
		}
		if file.Data, err = files.ReadFile(file.Path); err != nil {
			return nil, err
		}
		selected = append(selected, file)
	}
	return selected, nil
}

// MayBeFolder reports whether a file is a link that could not be followed, and
// may stand for a folder. To pass over it could drop objects in silence.
func MayBeFolder(files filetree.Tree, name string) bool {
	return files.Content(name).Fault().Link && path.Ext(name) == ""
}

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
