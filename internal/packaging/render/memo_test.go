package render

import (
	"bytes"
	"os"
	"strings"
	"testing"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	"berth.dev/berth/internal/base/manifest"
	"berth.dev/berth/internal/packaging/references"
)

// twoCharts returns an App of two charts and an overlay. Each chart's ConfigMap shows whether its step ran.
func twoCharts(t *testing.T) *install {
	i := newInstall(t, configMap("first", "ran: x{{ uuidv4 }}"))
	i.files["second/Chart.yaml"] = i.files["chart/Chart.yaml"]
	i.files["second/templates/all.yaml"] = configMap("second", "ran: x{{ uuidv4 }}")
	i.files["extra.yaml"] = configMap("extra", "a: b")
	i.App.Spec.Template = append(i.App.Spec.Template,
		kappctrl.Step{KeepStream: true, HelmTemplate: &kappctrl.HelmTemplate{Path: "second"}},
		kappctrl.Step{Ytt: &kappctrl.Ytt{Paths: []string{"-", "extra.yaml"}}})
	return i
}

func TestAStepWhoseOwnInputsAreUnchangedKeepsItsOutput(t *testing.T) {
	i := twoCharts(t)
	before := i.deploy("{}").snapshot()
	if i.deploy("{}").wantChanged(before); i.last.StepRuns != 0 {
		t.Errorf("with no change, steps ran %d times", i.last.StepRuns)
	}
	i.files["extra.yaml"] = configMap("extra", "a: c")
	i.files["README.md"] = "No step reads this."
	i.deploy("{}").wantChanged(before, "ConfigMap/extra")
	i.deploy("{a: 1}").wantChanged(before, "ConfigMap/extra", "ConfigMap/first")

	before = i.snapshot()
	i.files["second/values.yaml"] = "a: 1"
	i.deploy("{a: 1}").wantChanged(before, "ConfigMap/second")
}

func TestExplainShowsDefaultsOfAStepThatKeepsItsOutput(t *testing.T) {
	i := twoCharts(t)
	i.files["chart/values.yaml"] = "size: 1"
	before := i.deploy("{}").snapshot()
	i.Trace = true
	i.deploy("{}").wantChanged(before)
	if values := i.last.Trace.Steps[0].Values; len(values) != 1 || values[0].Path.String() != "size" {
		t.Errorf("got %+v", values)
	}
}

func TestAFactIsAnInputOnlyIfItWasAskedFor(t *testing.T) {
	newAPI := func(c *Cluster) { c.APIs = append(c.APIs, "other.test/v1") }
	askedAPI := func(c *Cluster) { c.APIs = append(c.APIs, "asked.test/v1") }
	upgrade := func(c *Cluster) { c.Version = "v1.35.0" }
	const has = `.Capabilities.APIVersions.Has "asked.test/v1"`
	for _, c := range []struct {
		action  string
		change  func(*Cluster)
		matters bool
	}{
		{has, newAPI, false},
		{has, upgrade, false},
		{has, askedAPI, true},
		{"(deepCopy .)" + has, newAPI, false},
		{"(deepCopy .)" + has, askedAPI, true},
		{".Capabilities.KubeVersion.Minor", upgrade, true},
		{".Capabilities.KubeVersion", upgrade, true},
		{".Capabilities.KubeVersion.GitVersion", newAPI, false},
		{`join "," .Capabilities.APIVersions`, newAPI, true},
		{"toJson .Capabilities", newAPI, true},
		{".Capabilities.HelmVersion.Version", upgrade, false},
	} {
		i := newInstall(t, configMap("a", "ran: x{{ uuidv4 }}", "fact: {{ "+c.action+" | quote }}"))
		i.chart().KubernetesAPIs = &kappctrl.PinnedAPIs{}
		i.Cluster = Cluster{Version: "v1.34.0", APIs: []string{"v1"}}
		fact := i.deploy("{}").data("ConfigMap/a")["fact"]
		digest := i.Digest()
		c.change(&i.Cluster)
		if i.stands() == c.matters || i.Digest() != digest {
			t.Errorf("%s: should %+v matter? %v", c.action, i.Cluster, c.matters)
		}
		changed := i.deploy("{}").data("ConfigMap/a")["fact"] != fact
		if changed != c.matters || (i.last.StepRuns > 0) != c.matters {
			t.Errorf("%s: with %+v the step ran %d times, and gave %s", c.action, i.Cluster, i.last.StepRuns, i.data("ConfigMap/a"))
		}
	}
}

func TestDownwardAPIGivesAManagedClustersPlainVersion(t *testing.T) {
	i := newInstall(t, "")
	i.files["a.yaml"] = `#@ load("@ytt:data", "data")` + configMap("a", "version: #@ data.values.version")
	item := kappctrl.DownwardAPIItem{Name: "version", KubernetesVersion: &kappctrl.PinnedVersion{}}
	source := kappctrl.ValuesSource{DownwardAPI: &kappctrl.DownwardAPI{Items: []kappctrl.DownwardAPIItem{item}}}
	i.App.Spec.Template = append(i.App.Spec.Template, kappctrl.Step{Ytt: &kappctrl.Ytt{Paths: []string{"/a.yaml"}, ValuesFrom: []kappctrl.ValuesSource{source}}})
	for _, version := range []string{"v1.30.2-eks-1552ad0", "v1.30.2+k3s1", "1.30.2-gke.100"} {
		i.Cluster.Version = version
		if got := i.deploy("{}").data("ConfigMap/a")["version"]; got != "1.30.2" || !i.stands() {
			t.Errorf("%s gave %s", version, got)
		}
	}
	if i.Cluster.Version = "v1.31.0"; i.stands() {
		t.Error("an upgrade of the cluster goes unnoticed")
	}
}

// storedInstall is the App whose memo is in testdata/memo-1.json.
func storedInstall(t *testing.T) *install {
	i := twoCharts(t)
	i.files["chart/templates/secret.yaml"] = secret("db", "password: x{{ randAlphaNum 20 }}")
	i.files["kustomization.yaml"] = `resources: ["-"]`
	i.App.Spec.Template = append(i.App.Spec.Template, kappctrl.Step{Kustomize: &kappctrl.Kustomize{}}, kappctrl.Step{Kbld: &kappctrl.Kbld{}})
	return i
}

// If this fails, a new berth would render every App again. Keep the digests as they were.
func TestAMemoOfVersionOneStillStands(t *testing.T) {
	i := storedInstall(t)
	stored, err := os.ReadFile("testdata/memo-1.json")
	if err == nil {
		i.Memo, err = DecodeMemo(stored, nil)
	}
	if err != nil {
		t.Fatal(err)
	}
	before := i.deploy("{a: 1}").snapshot()
	if i.last.StepRuns != 0 || i.Digest() != "sha256:1a3b7117939f604846f3c27e0265725f3631dbfe165cbafbada36edd27e44528" {
		t.Errorf("steps ran %d times, and the digest is %s", i.last.StepRuns, i.Digest())
	}
	i.deploy("{a: 2}").wantChanged(before, "ConfigMap/first")
}

func TestFirstReleaseDigestIsThatReleases(t *testing.T) {
	i := twoCharts(t)
	i.chart().KubernetesAPIs = &kappctrl.PinnedAPIs{}
	i.Cluster = Cluster{Version: "v1.34.0", APIs: []string{"v1"}}
	i.Images = map[string]string{"a:1": "a@sha256:1"}
	i.deploy("{a: 1}")
	i.chart().ValuesFrom = append(i.chart().ValuesFrom, kappctrl.ValuesSource{SecretRef: &kappctrl.KeyRef{Name: "v"}})
	i.Store.Entries[references.Key{Kind: references.Secret, Name: "v"}] = references.Data{"k": []byte("a: 2")}
	// The first release's Inputs.Digest gave this for the same inputs.
	if got := i.FirstReleaseDigest(); got != "sha256:d2dbfac0b8653d92b3ddddcf57bb62bbd5da875fec48d478e8a2a814a6da85ed" {
		t.Errorf("got %s", got)
	}
}

func TestAStoredMemoDoesNotRepeatTheObjects(t *testing.T) {
	i := newInstall(t, configMap("a", "text: unmistakable")+secret("db", "password: x{{ randAlphaNum 20 }}"))
	before := i.deploy("{}").snapshot()
	stored, _ := i.Memo.Encode(i.last.Objects)
	if bytes.Contains(stored, []byte("unmistakable")) {
		t.Errorf("the memo has the objects' text: %s", stored)
	}
	// With the objects lost, the step runs again and still has its password.
	var err error
	if i.Memo, err = DecodeMemo(stored, manifest.Stream{}); err != nil {
		t.Fatal(err)
	}
	if i.deploy("{}").wantChanged(before); i.last.StepRuns != 1 {
		t.Errorf("the step ran %d times", i.last.StepRuns)
	}
}

func TestADamagedMemoIsRefused(t *testing.T) {
	for stored, want := range map[string]string{
		`{"version": 1, "steps": [{"stream": [0]}]}`:                                  "damaged",
		`{"version": 1, "unused": {"default": [{"function": "genCA", "parts": []}]}}`: "damaged",
		`{"version": 1, "steps": [`:                                                   "damaged",
		`{}`:                                                                          "damaged",
		`{"version": 2, "steps": 5}`:                                                  "upgrade berth",
	} {
		if _, err := DecodeMemo([]byte(stored), nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", stored, err, want)
		}
	}
}

func TestARollbackKeepsLaterDrawsForTheWayForward(t *testing.T) {
	i := newInstall(t, secret("db", "old: x{{ uuidv4 }}", "{{ if .Values.more }}new: x{{ uuidv4 }}{{ end }}"))
	first := i.deploy("{}").Memo
	before := i.deploy("{more: true}").snapshot()
	i.Memo = first.WithDrawsOf(i.Memo)
	if kept := len(i.Memo.Unused["default"]); kept != 1 {
		t.Errorf("%d values were added, want the one that the first render lacks", kept)
	}
	i.deploy("{}").deploy("{more: true}").wantChanged(before)
}
