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
	if len(p.request.Files)+len(p.request.Sources) > 0 {
		return errors.New("a chart is rendered alone, without -f or --source; give its values with --values")
	}
	files, path, err := loadChart(p.request.Chart)
	if err != nil {
		return err
	}
	p.standIns = map[int]filetree.Tree{0: files}
	p.Apps = []*App{{Title: "chart " + p.request.Chart, Inputs: render.Inputs{App: &kappctrl.App{
		ObjectMeta: metav1.ObjectMeta{Name: cmp.Or(p.request.Name, defaultReleaseName), Namespace: p.request.Namespace},
		Spec: kappctrl.AppSpec{
			Fetch:    []kappctrl.Fetch{{}},
			Template: []kappctrl.Step{{HelmTemplate: &kappctrl.HelmTemplate{Path: path, KubernetesAPIs: &kappctrl.PinnedAPIs{}}}},
			Deploy:   []kappctrl.Deploy{{Kapp: &kappctrl.Kapp{}}},
		},
	}}}}
	return nil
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
