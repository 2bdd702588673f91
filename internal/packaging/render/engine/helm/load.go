package helm

import (
	"bytes"
	"cmp"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/chart/loader/archive"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/chart/v2/loader"
	"helm.sh/helm/v4/pkg/ignore"

	"berth.dev/berth/internal/base/filetree"
	"berth.dev/berth/internal/base/yamldoc"
	"berth.dev/berth/internal/packaging/render/engine"
)

func loadChart(files filetree.Tree, at string) (*chart.Chart, error) {
	at = cmp.Or(at, ".")
	listed, err := files.List(at)
	if err != nil {
		return nil, engine.Errorf("%w", err)
	}
	// List has checked the path.
	clean, _ := filetree.Clean(at)
	var loaded *chart.Chart
	switch {
	case files.Has(clean):
		loaded, err = loadArchive(files, clean)
	case files.Has(path.Join(clean, "Chart.yaml")):
		loaded, err = loadFolder(files, listed)
	default:
		return nil, engine.Errorf("%q holds no Chart.yaml; set helmTemplate.path to the chart's folder%s", at, chartsIn(files))
	}
	if err != nil {
		return nil, fmt.Errorf("loading the chart at %q: %w", at, err)
	}
	sortDependencies(loaded)
	return loaded, checkInstallable(loaded)
}

func chartsIn(files filetree.Tree) string {
	for _, name := range files.Paths() {
		if path.Base(name) == "Chart.yaml" {
			return fmt.Sprintf(", such as %q", path.Dir(name))
		}
	}
	return ""
}

// textFile matches the files that Helm parses. The rest are data for .Files, and may be binary.
var textFile = regexp.MustCompile(`^(charts/[^/]+/)*(Chart\.yaml|values\.yaml|values\.schema\.json|(templates|crds)/.*)$`)

func loadArchive(files filetree.Tree, name string) (*chart.Chart, error) {
	data, err := files.ReadFile(name)
	if err != nil {
		return nil, err
	}
	return loader.LoadArchive(bytes.NewReader(data))
}

// loadFolder reads the listed files that .helmignore leaves in.
func loadFolder(files filetree.Tree, listed []filetree.File) (*chart.Chart, error) {
	rules, err := ignoreRules(files, listed)
	if err != nil {
		return nil, err
	}
	var buffered []*archive.BufferedFile
	for _, file := range listed {
		if isIgnored(rules, file.Relative) {
			continue
		}
		data, err := files.ReadFile(file.Path)
		if err != nil {
			return nil, err
		}
		data = bytes.TrimPrefix(data, []byte("\xef\xbb\xbf"))
		if textFile.MatchString(file.Relative) {
			data = yamldoc.UTF8(data)
		}
		if path.Base(file.Relative) == "values.yaml" {
			if err := yamldoc.CheckLimits(data); err != nil {
				return nil, yamldoc.In(file.Path, err)
			}
		}
		buffered = append(buffered, &archive.BufferedFile{Name: file.Relative, Data: data})
	}
	// The order in which Helm walks a folder, which is the order of its crds/.
	slices.SortFunc(buffered, func(a, b *archive.BufferedFile) int {
		return slices.Compare(strings.Split(a.Name, "/"), strings.Split(b.Name, "/"))
	})
	return loader.LoadFiles(buffered)
}

func ignoreRules(files filetree.Tree, listed []filetree.File) (*ignore.Rules, error) {
	var text []byte
	if at := slices.IndexFunc(listed, func(f filetree.File) bool { return f.Relative == ignore.HelmIgnore }); at >= 0 {
		data, err := files.ReadFile(listed[at].Path)
		if err != nil {
			return nil, err
		}
		text = yamldoc.UTF8(data)
	}
	rules, err := ignore.Parse(bytes.NewReader(text))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", ignore.HelmIgnore, err)
	}
	rules.AddDefaults()
	return rules, nil
}

func isIgnored(rules *ignore.Rules, name string) bool {
	for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
		if rules.Ignore(dir, entry{isDir: true}) {
			return true
		}
	}
	return rules.Ignore(name, entry{})
}

// entry answers the one question that ignore rules ask of a file.
type entry struct {
	fs.FileInfo
	isDir bool
}

func (e entry) IsDir() bool { return e.isDir }

// sortDependencies undoes the loader's map order, so that every render is the same.
func sortDependencies(c *chart.Chart) {
	sorted := slices.SortedFunc(slices.Values(c.Dependencies()), func(a, b *chart.Chart) int {
		return cmp.Or(cmp.Compare(a.Name(), b.Name()), cmp.Compare(a.Metadata.Version, b.Metadata.Version))
	})
	c.SetDependencies(sorted...)
	for _, dependency := range sorted {
		sortDependencies(dependency)
	}
}

func checkInstallable(c *chart.Chart) error {
	if c.Metadata.Type == "library" {
		return engine.Errorf("chart %s is a library, which renders nothing; render a chart that depends on it", c.Name())
	}
	for _, wanted := range c.Metadata.Dependencies {
		if !slices.ContainsFunc(c.Dependencies(), func(d *chart.Chart) bool { return d.Name() == wanted.Name }) {
			return engine.Errorf("Chart.yaml of %s lists the dependency %s, which is missing from charts/; run `helm dependency build`", c.Name(), wanted.Name)
		}
	}
	return nil
}
