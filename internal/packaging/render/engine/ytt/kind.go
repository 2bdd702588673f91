package ytt

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	"berth.dev/berth/internal/base/filetree"
	"berth.dev/berth/internal/packaging/references"
	"berth.dev/berth/internal/packaging/render/engine"
)

// Kind declares the ytt step.
var Kind = engine.Kind{
	Name:                  "ytt",
	Field:                 "ytt",
	IsSet:                 func(step kappctrl.Step) bool { return step.Ytt != nil },
	New:                   newStep,
	KeepStreamHint:        `add "-" to its paths`,
	ReadsDataValuesHeader: true,
}

func newStep(setup *engine.Setup) (engine.Engine, error) {
	settings := setup.Step.Ytt
	inline, err := inlineFiles(setup)
	return Step{
		Paths:                 settings.Paths,
		Inline:                inline,
		FileMarks:             settings.FileMarks,
		Strict:                settings.Strict,
		IgnoreUnknownComments: settings.IgnoreUnknownComments,
	}, err
}

// Reads implements engine.Engine.
func (s Step) Reads(in engine.Input) engine.Reads {
	options := fmt.Sprintf("%s %q %t %t", s.Inline.Digest(), s.FileMarks, s.Strict, s.IgnoreUnknownComments)
	return engine.Reads{
		Settings: append(in.ValuesTexts(), options),
		Paths:    engine.PathsOrDefault(s.Paths, in),
	}
}

// inlineFiles puts the step's extra files in one folder, and warns of those that will have no effect.
func inlineFiles(setup *engine.Setup) (filetree.Tree, error) {
	const written = "inline.paths"
	inline := setup.Step.Ytt.Inline
	if inline == nil {
		return filetree.Tree{}, nil
	}
	files, err := setup.Store.InlineFiles(*inline, func(missing string) { setup.Warn("%s; every key is read", missing) })
	if err != nil {
		return filetree.Tree{}, err
	}
	var builder filetree.Builder
	origins := map[string]string{}
	for _, file := range files {
		origin := written
		if file.From != (references.Key{}) {
			origin = fmt.Sprintf("%s %s/%s", file.From.Kind, setup.Store.Namespace, file.From.Name)
		}
		if origin != written && !isTemplate(file.Path) {
			setup.Warn("key %q of %s lacks .yml or .yaml, so ytt does not apply it; rename the key", path.Base(file.Path), origin)
		}
		if earlier, taken := origins[file.Path]; taken && earlier != origin {
			setup.Warn("%s and %s both have the key %q, and only the second is used; rename one", earlier, origin, file.Path)
		}
		origins[file.Path] = origin
		if err := builder.Add(file.Path, file.Data); err != nil {
			return filetree.Tree{}, fmt.Errorf("inline: %w", err)
		}
	}
	folder, err := builder.Tree()
	for _, name := range folder.Paths() {
		setup.Overlays = append(setup.Overlays, name+" from "+cmp.Or(origins[name], written))
	}
	return folder, err
}

// isTemplate reports whether ytt runs a file, or lets a template load it.
func isTemplate(name string) bool {
	return slices.Contains([]string{".yml", ".yaml", ".star"}, path.Ext(name)) || strings.Contains(name, ".lib.")
}
