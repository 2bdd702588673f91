// Package diag collects errors and warnings, each with its place in a file.
package diag

import (
	"errors"
	"fmt"
	"slices"

	"google.golang.org/protobuf/reflect/protoreflect"
)

// Position is a place in a file. Lines and columns count from 1.
type Position struct {
	File         string
	Line, Column int
}

func (p Position) String() string {
	return fmt.Sprintf("%s:%d:%d", p.File, max(p.Line, 1), max(p.Column, 1))
}

// At returns where d is declared or, given a source path inside d, the
// deepest part of that path whose place the compiler recorded.
func At(d protoreflect.Descriptor, inside ...int32) Position {
	file := d.ParentFile()
	location := file.SourceLocations().ByDescriptor(d)
	for n := len(inside); n > 0; n-- {
		if deeper := file.SourceLocations().ByPath(slices.Concat(location.Path, inside[:n])); deeper.Path != nil {
			location = deeper
			break
		}
	}
	return Position{file.Path(), location.StartLine + 1, location.StartColumn + 1}
}

// Diagnostic is one error or warning.
type Diagnostic struct {
	Position Position
	Message  string
}

func (d Diagnostic) Error() string { return d.Position.String() + ": " + d.Message }

// Report holds diagnostics in the order they arose. A message type is visited
// once for each use, so repeats are dropped. The zero value is ready.
type Report struct {
	Warnings []Diagnostic
	errors   []error
	seen     map[Diagnostic]bool
}

// Errorf records a fault that stops all output.
func (r *Report) Errorf(at Position, format string, args ...any) {
	if d := (Diagnostic{at, fmt.Sprintf(format, args...)}); r.isNew(d) {
		r.errors = append(r.errors, d)
	}
}

// Warnf records a fault that does not.
func (r *Report) Warnf(at Position, format string, args ...any) {
	if d := (Diagnostic{at, fmt.Sprintf(format, args...)}); r.isNew(d) {
		r.Warnings = append(r.Warnings, d)
	}
}

// Err returns every error, one to a line, or nil.
func (r *Report) Err() error { return errors.Join(r.errors...) }

func (r *Report) isNew(d Diagnostic) bool {
	if r.seen[d] {
		return false
	}
	if r.seen == nil {
		r.seen = map[Diagnostic]bool{}
	}
	r.seen[d] = true
	return true
}
