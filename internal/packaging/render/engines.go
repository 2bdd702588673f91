package render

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
	"berth.dev/berth/internal/packaging/render/engine/cue"
	"berth.dev/berth/internal/packaging/render/engine/helm"
	"berth.dev/berth/internal/packaging/render/engine/kbld"
	"berth.dev/berth/internal/packaging/render/engine/kustomize"
	"berth.dev/berth/internal/packaging/render/engine/ytt"
	"berth.dev/berth/internal/packaging/render/steps"
)

func (r *run) engineFor(c *call) (engine.Engine, error) {
	switch step := r.steps[c.index]; {
	case step.HelmTemplate != nil:
		return r.helmStep(step, c.slot), nil
	case step.Ytt != nil:
		inline, err := r.inlineFiles(c, step.Ytt.Inline)
		return ytt.Step{
			Paths: step.Ytt.Paths, Inline: inline, FileMarks: step.Ytt.FileMarks,
			Strict: step.Ytt.Strict, IgnoreUnknownComments: step.Ytt.IgnoreUnknownComments,
		}, err
	case step.Cue != nil:
		return cue.Step{Paths: step.Cue.Paths, InputExpression: step.Cue.InputExpression, OutputExpression: step.Cue.OutputExpression}, nil
	case step.Kustomize != nil:
		return kustomize.Step{Path: step.Kustomize.Path}, nil
	default:
		return kbld.Step{Paths: step.Kbld.Paths, Resolved: r.Images}, nil
	}
}

func (r *run) helmStep(step kappctrl.Step, slot steps.Slot) helm.Step {
	settings := step.HelmTemplate
	release := helm.Step{
		Path:        settings.Path,
		Name:        steps.ReleaseName(r.App, step, slot),
		Namespace:   cmp.Or(settings.Namespace, r.App.Namespace),
		KubeVersion: pinnedOr(settings.KubernetesVersion, r.Cluster.version()),
	}
	if apis := settings.KubernetesAPIs; apis != nil {
		if release.APIs = apis.GroupVersions; len(release.APIs) == 0 {
			release.APIs = r.Cluster.APIs
		}
	}
	return release
}

// memoKey identifies all that an engine can read in one call.
func memoKey(runner engine.Engine, c *call, f flow) string {
	d := newDigest()
	d.add(c.index, c.slot.Slug, fmt.Sprintf("%T", runner), runner, f.files.Digest(), c.input.Values, c.input.Explain)
	if step, ok := runner.(ytt.Step); ok {
		d.add(step.Inline.Digest())
	}
	// Helm sees the stream only through its values.
	if _, isHelm := runner.(helm.Step); f.hasStream && !isHelm {
		d.add(f.streamDigest())
	}
	return d.String()
}

// inlineFiles puts a ytt step's extra files in one folder, and warns of those that will have no effect.
func (r *run) inlineFiles(c *call, inline *kappctrl.Inline) (filetree.Tree, error) {
	if inline == nil {
		return filetree.Tree{}, nil
	}
	files, err := r.Store.InlineFiles(*inline, func(missing string) { c.warn(missing + "; every key is read") })
	if err != nil {
		return filetree.Tree{}, err
	}
	var b filetree.Builder
	origins := map[string]string{}
	for _, file := range files {
		origin := "inline.paths"
		if file.From != (references.Key{}) {
			origin = r.entryName(file.From)
			if !slices.Contains([]string{".yml", ".yaml", ".star"}, path.Ext(file.Path)) && !strings.Contains(file.Path, ".lib.") {
				c.warn(fmt.Sprintf("key %q of %s lacks .yml or .yaml, so ytt does not apply it; rename the key", path.Base(file.Path), origin))
			}
		}
		if earlier, taken := origins[file.Path]; taken && earlier != origin {
			c.warn(fmt.Sprintf("%s and %s both have the key %q, and only the second is used; rename one", earlier, origin, file.Path))
		}
		origins[file.Path] = origin
		if err := b.Add(file.Path, file.Data); err != nil {
			return filetree.Tree{}, fmt.Errorf("inline: %w", err)
		}
	}
	folder, err := b.Tree()
	for _, name := range folder.Paths() {
		c.overlays = append(c.overlays, name+" from "+cmp.Or(origins[name], "inline.paths"))
	}
	return folder, err
}
