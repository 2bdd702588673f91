package local

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	"berth.dev/berth/internal/base/filetree"
	"berth.dev/berth/internal/packaging/render"
)

// defaultReleaseName is the one that `helm template` uses.
const defaultReleaseName = "release-name"

// addChart makes an App of one helm step.
func (p *Plan) addChart() error {
	request := p.request
	if len(request.Files)+len(request.Sources) > 0 {
		return errors.New("a chart is rendered alone, without -f or --source; give its values with --values")
	}
	published, err := publishedChart(request)
	if err != nil {
		return err
	}
	step := &kappctrl.HelmTemplate{KubernetesAPIs: &kappctrl.PinnedAPIs{}, Lifecycle: request.HelmLifecycle}
	if published == nil {
		files, path, err := loadChart(request.Chart)
		if err != nil {
			return err
		}
		p.standIns = map[int]filetree.Tree{0: files}
		step.Path = path
	}
	app := &kappctrl.App{
		ObjectMeta: metav1.ObjectMeta{Name: cmp.Or(request.Name, defaultReleaseName), Namespace: request.Namespace},
		Spec: kappctrl.AppSpec{
			Fetch:    []kappctrl.Fetch{{HelmChart: published}},
			Template: []kappctrl.Step{{HelmTemplate: step}},
			Deploy:   []kappctrl.Deploy{{Kapp: &kappctrl.Kapp{}}},
		},
	}
	p.Apps = []*App{{Title: "chart " + request.Chart, Inputs: render.Inputs{App: app}}}
	return nil
}

// publishedChart returns the fetch of a chart that is named as Helm names one. It returns nil for one on the disk.
func publishedChart(request Request) (*kappctrl.HelmChart, error) {
	chart := &kappctrl.HelmChart{Name: request.Chart, Version: request.Version}
	inRegistry := strings.HasPrefix(request.Chart, "oci://")
	switch {
	case inRegistry && request.Repo != "":
		return nil, errors.New("an oci:// chart has its whole address; leave out --repo")
	case inRegistry:
		return chart, nil
	case strings.Contains(request.Chart, "://"):
		return nil, errors.New("a chart is not fetched by its archive's URL; write CHART --repo URL --version VERSION")
	case request.Repo != "":
		chart.Repository = &kappctrl.HelmRepository{URL: request.Repo}
		return chart, nil
	case !exists(request.Chart) && repositoryAndChart.MatchString(request.Chart):
		repository, name, _ := strings.Cut(request.Chart, "/")
		address, err := helmRepositoryURL(repository)
		if err != nil {
			return nil, fmt.Errorf("%s is no file or folder, and %w", request.Chart, err)
		}
		chart.Name = name
		chart.Repository = &kappctrl.HelmRepository{URL: address}
		return chart, nil
	case request.Version != "":
		return nil, errors.New("--version is for a chart in a repository; add --repo URL, or write REPO/CHART or oci://HOST/PATH")
	}
	return nil, nil
}

func loadChart(name string) (files filetree.Tree, path string, err error) {
	info, err := os.Stat(name)
	switch {
	case err != nil:
		return files, "", err
	case info.IsDir():
		if _, err := os.Stat(filepath.Join(name, "Chart.yaml")); err != nil {
			return files, "", fmt.Errorf("%s holds no Chart.yaml; for Apps and installs, write -f %[1]s", name)
		}
		files, err = filetree.Load(name)
		return files, "", err
	case !strings.HasSuffix(name, ".tgz") && !strings.HasSuffix(name, ".tar.gz"):
		return files, "", fmt.Errorf("%s is neither a chart's folder nor its .tgz; for Apps and installs, write -f %[1]s", name)
	}
	archive, err := os.Open(name)
	if err != nil {
		return files, "", err
	}
	defer archive.Close()
	var b filetree.Builder
	if err := b.AddFrom(info.Name(), archive); err != nil {
		return files, "", err
	}
	files, err = b.Tree()
	return files, info.Name(), err
}
