package fetch

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sync/errgroup"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	"berth.dev/berth/internal/base/filetree"
	"berth.dev/berth/internal/packaging/references"
)

// Result is an App's files.
type Result struct {
	Files filetree.Tree
	// Sources has an entry for each of spec.fetch.
	Sources  []Fetched
	Warnings []string
}

// Fetched says where one fetch's files came from. It holds no credential.
type Fetched struct {
	// Kind is the fetch's field, such as "git", or "local" for a stand-in.
	Kind     string `json:"kind"`
	Location string `json:"location,omitempty"`
	// Name is the tag, ref or chart version that was chosen.
	Name string `json:"name,omitempty"`
	// Revision is a digest or a commit.
	Revision string `json:"revision,omitempty"`
	// Digest identifies the files that the fetch gave, whatever its kind. It is the same in every release of berth.
	Digest string `json:"digest,omitempty"`
	// Empty says that no file has any content.
	Empty bool `json:"empty,omitempty"`
}

func (f Fetched) String() string {
	return strings.Join(strings.Fields(strings.Join([]string{f.Kind, f.Location, f.Name, f.Revision}, " ")), " ")
}

// Summary has a line for each fetch. It changes only when a source does, so it suits a status.
func (r Result) Summary() string {
	lines := make([]string, len(r.Sources))
	for i, source := range r.Sources {
		lines[i] = fmt.Sprintf("fetch %d: %s", i, source)
	}
	return strings.Join(lines, "\n")
}

// Fetch gets all of spec.fetch. standIns replace fetches by index, and may be nil.
// secrets holds what store.References(spec) names.
func (f *Fetcher) Fetch(ctx context.Context, spec kappctrl.AppSpec, secrets references.Store, standIns map[int]filetree.Tree) (Result, error) {
	if err := checkIndexes(len(spec.Fetch), standIns); err != nil {
		return Result{}, err
	}
	parts := make([]part, len(spec.Fetch))
	var group errgroup.Group
	group.SetLimit(4)
	for i, fetch := range spec.Fetch {
		if files, ok := standIns[i]; ok {
			parts[i] = standIn(files, fetch, spec.Template)
			continue
		}
		group.Go(func() error {
			parts[i] = f.fetchOne(ctx, fetch, spec.Template, secrets)
			return nil
		})
	}
	_ = group.Wait()
	return assemble(spec.Fetch, parts)
}

func checkIndexes(fetches int, standIns map[int]filetree.Tree) error {
	if fetches == 0 {
		return errors.New("spec.fetch is empty; name at least one source")
	}
	for _, i := range slices.Sorted(maps.Keys(standIns)) {
		if i < 0 || i >= fetches {
			return fmt.Errorf("there is no fetch %d for local files to stand in for; the last is %d", i, fetches-1)
		}
	}
	return nil
}

// part is the outcome of one fetch.
type part struct {
	files    filetree.Tree
	from     Fetched
	warnings []string
	err      error
}

// standIn gives a bundle's folder the lock that a step expects, if only `berth push` would write it.
func standIn(files filetree.Tree, fetch kappctrl.Fetch, steps []kappctrl.Step) part {
	p := part{files: files, from: Fetched{Kind: "local"}}
	if _, locked := files.Read(ImagesLockPath); !locked && fetch.ImgpkgBundle != nil && mentions(steps, ImagesLockPath) {
		p.files, p.err = newImagesLock().writeTo(files)
	}
	return p
}

// mentions says whether any step's settings name a path.
func mentions(steps []kappctrl.Step, path string) bool {
	text, _ := json.Marshal(steps)
	return bytes.Contains(text, []byte(path))
}

func (f *Fetcher) fetchOne(ctx context.Context, fetch kappctrl.Fetch, steps []kappctrl.Step, secrets references.Store) (p part) {
	if p.from.Kind, p.err = kindOf(fetch); p.err != nil {
		return p
	}
	if fetch.Inline != nil {
		p.files, p.err = secrets.Inline(*fetch.Inline)
		return p
	}
	j, err := f.newJob(fetch, secrets)
	var from origin
	if err == nil {
		from, err = j.originOf(fetch, steps)
	}
	if err != nil {
		return part{err: fmt.Errorf("%s: %w", p.from.Kind, err)}
	}
	files, at, err := j.fetch(ctx, p.from.Kind, from)
	if err != nil {
		return part{err: fmt.Errorf("%s %s: %w", p.from.Kind, from, j.explain(err))}
	}
	return part{files: files, from: Fetched{Kind: p.from.Kind, Location: from.String(), Name: at.Name, Revision: at.Revision}, warnings: j.warnings}
}

func kindOf(fetch kappctrl.Fetch) (string, error) {
	kinds := map[string]bool{
		"inline": fetch.Inline != nil, "image": fetch.Image != nil, "imgpkgBundle": fetch.ImgpkgBundle != nil,
		"http": fetch.HTTP != nil, "git": fetch.Git != nil, "helmChart": fetch.HelmChart != nil,
	}
	maps.DeleteFunc(kinds, func(_ string, set bool) bool { return !set })
	switch set := slices.Sorted(maps.Keys(kinds)); len(set) {
	case 0:
		return "", errors.New("needs one of inline, image, imgpkgBundle, http, git or helmChart")
	case 1:
		return set[0], nil
	default:
		return "", fmt.Errorf("has %s; give each a fetch of its own", strings.Join(set, " and "))
	}
}

func (j *job) originOf(fetch kappctrl.Fetch, steps []kappctrl.Step) (origin, error) {
	switch {
	case fetch.Image != nil:
		return j.imageOrigin(*fetch.Image)
	case fetch.ImgpkgBundle != nil:
		// Finding nested bundles means asking about every image in the lock, and most packages have none.
		return j.bundleOrigin(*fetch.ImgpkgBundle, mentions(steps, nestedBundles))
	case fetch.HTTP != nil:
		return j.httpOrigin(*fetch.HTTP)
	case fetch.Git != nil:
		return j.gitOrigin(*fetch.Git)
	}
	return j.chartOrigin(*fetch.HelmChart)
}

func assemble(fetches []kappctrl.Fetch, parts []part) (result Result, err error) {
	for i, p := range parts {
		if p.err != nil {
			return Result{}, fmt.Errorf("fetch %d: %w", i, p.err)
		}
		p.from.Digest = p.files.Digest()
		p.from.Empty = p.files.IsEmpty()
		result.Sources = append(result.Sources, p.from)
		for _, warning := range p.warnings {
			result.Warnings = append(result.Warnings, fmt.Sprintf("fetch %d: %s", i, warning))
		}
	}
	if len(parts) == 1 && fetches[0].Path == "" {
		result.Files = parts[0].files
		return result, nil
	}
	if result.Files, err = place(fetches, parts); err != nil {
		return Result{}, err
	}
	return result, nil
}

// place puts each fetch under its path, or else its index.
func place(fetches []kappctrl.Fetch, parts []part) (filetree.Tree, error) {
	var all filetree.Builder
	owners := map[string]int{}
	for i, p := range parts {
		dir, err := filetree.Clean(cmp.Or(fetches[i].Path, strconv.Itoa(i)))
		if err == nil {
			err = all.AddTree(dir, p.files)
		}
		if err != nil {
			return filetree.Tree{}, fmt.Errorf("fetch %d: %w", i, err)
		}
		for _, name := range p.files.Paths() {
			name = path.Join(dir, name)
			if owner, taken := owners[name]; taken {
				return filetree.Tree{}, fmt.Errorf("fetch %d and fetch %d both have the file %q; give them different paths", owner, i, name)
			}
			owners[name] = i
		}
	}
	return all.Tree()
}
