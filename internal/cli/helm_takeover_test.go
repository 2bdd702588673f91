package cli

import (
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"

	"berth.dev/berth/internal/testbed/registry"
)

const (
	drawnSecret = `{apiVersion: v1, kind: Secret, metadata: {name: db}, stringData: {password: "{{ randAlphaNum 20 }}"}}`
	webWithEnv  = `{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {selector: {matchLabels: {app: web}},
  template: {metadata: {labels: {app: web}}, spec: {containers: [{name: main, image: shop, env: [{{ if not .Values.quiet }}{name: DEBUG, value: "1"}{{ end }}]}]}}}}`
	identities = ".items[*].metadata['uid','generation']}{.items[*].data.password"
)

func TestATakeoverChangesNothingAndCanBeGivenBack(t *testing.T) {
	t.Parallel()
	for _, helm := range []string{"helm3", "helm"} {
		t.Run(helm, func(t *testing.T) {
			r := newRelease(t)
			common := []string{drawnSecret, webWithEnv, hookJob("seed", "pre-install"), hookJob("migrate-{{ .Release.Revision }}", "pre-upgrade")}
			r.templates(append(common, valueMap("old"))...)
			r.run(helm + " install rel chart")
			r.run(helm + " upgrade rel chart")
			before := r.field("secret/db deployment/web", identities)
			r.journal.Take()

			r.templates(common...)
			r.refuse("berth diff chart --name rel", "takes over the Helm release $NS/rel, at its revision 2", "delete  ConfigMap $NS/old")
			r.run(applyChart)
			r.saw("+migrate-3 -old")
			r.holds("secret/db deployment/web", identities, before)
			r.refuse(helm+" uninstall rel", "not found")
			r.run("berth history --name rel", "taken over from Helm")
			r.run(applyChart + " --set quiet=true")
			r.holds("deployment/web", ".spec.template.spec.containers[0].env", "")

			r.run("kubectl delete configmap/rel.berth")
			r.run("kubectl delete secret -l berth.dev/revision-of=rel")
			r.run("kubectl label secret -l owner=berth,name=rel owner=helm --overwrite")
			r.run(helm+" upgrade rel chart --set quiet=true --no-hooks", "REVISION: 3")
		})
	}
}

func TestADeletedAppTakesHelmsRecordsWithIt(t *testing.T) {
	r := newRelease(t)
	r.templates(valueMap("main"))
	r.run("helm install rel chart")
	r.run(applyChart)
	r.run(deleteApp)
	r.run("helm install rel chart", "REVISION: 1")
}

func TestATakeoverThatFailsLeavesTheReleaseToHelm(t *testing.T) {
	r := newRelease(t)
	r.templates(valueMap("main"), valueMap("old"))
	r.run("helm install rel chart")
	r.journal.Take()
	r.templates(valueMap("main"), hookJob("bad", "pre-upgrade"), hookJob("drain", "pre-delete"))
	r.refuse(applyChart)
	r.run(deleteApp)
	r.saw("+bad")
	r.run("helm status rel", "deployed")
}

// fluxCRDs define as much of Flux's API as a test needs.
var fluxCRDs = strings.Join([]string{
	looseCRD("helm.toolkit.fluxcd.io", "v2", "HelmRelease", "helmreleases"),
	looseCRD("source.toolkit.fluxcd.io", "v1", "HelmRepository", "helmrepositories"),
}, "\n---\n")

func looseCRD(group, version, kind, plural string) string {
	return `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: ` + plural + "." + group + `},
  spec: {group: ` + group + `, scope: Namespaced, names: {kind: ` + kind + `, plural: ` + plural + `},
  versions: [{name: ` + version + `, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}]}}`
}

// publish serves the chart from a repository, and returns its address.
func (r release) publish() string {
	r.Helper()
	r.run("helm package chart -d www")
	r.run("helm repo index www")
	server := httptest.NewServer(http.FileServer(http.Dir(filepath.Join(r.dir, "www"))))
	r.Cleanup(server.Close)
	return server.URL
}

// save puts what a command prints on its standard output in a file.
func (r release) save(line, file string) {
	r.Helper()
	out, err := r.command(line).Output()
	if err != nil {
		r.Fatalf("%s: %v", line, err)
	}
	r.put(file, string(out))
}

func TestAReleaseThatIsNotSafeToTakeIsRefusedByName(t *testing.T) {
	r := newRelease(t)
	r.templates(valueMap("main"))
	r.run("helm install rel chart")
	r.journal.Take()
	const record = "secret/sh.helm.release.v1.rel.v1"
	r.put("app.yaml", chartApp(valueMap("main"), "helmTemplate: {lifecycle: true}", "defaultNamespace: default"))
	r.refuse("berth apply -f app.yaml", "the App would move it", "spec.defaultNamespace: $NS")
	r.run("kubectl label " + record + " status=pending-upgrade --overwrite")
	r.refuse(applyChart, "the Helm release $NS/rel is pending-upgrade")
	r.run("kubectl label " + record + " status=deployed --overwrite")
	r.run("kubectl patch " + record + ` -p {"stringData":{"release":"H4sIhunter2"}}`)
	if out := r.refuse(applyChart, "Secret $NS/sh.helm.release.v1.rel.v1 is damaged"); strings.Contains(out, "hunter") {
		t.Error(out)
	}
	r.saw("")
	r.holds("secret,configmap", ".items[*].metadata.name", "sh.helm.release.v1.rel.v1 main")
}

func TestAnImportedReleaseIsTakenOverAsItIs(t *testing.T) {
	r := newRelease(t)
	r.templates(drawnSecret, webWithEnv, valueMap("main"))
	repository := r.publish()
	r.run("helm install rel chart --set-string v=007")
	before := r.field("secret/db deployment/web", identities)
	r.refuse("berth import helm rel", "--repo")
	r.refuse("berth import helm other --repo "+repository, "no Helm release $NS/other")
	r.save("berth import helm rel --repo "+repository, "app.yaml")
	r.run("berth apply -f app.yaml --wait=false", "takes over")
	r.holds("secret/db deployment/web", identities, before)
	r.holds("configmap/main", ".data.v", "007")
}

func TestAFluxReleaseIsTakenOverOnceItIsSuspended(t *testing.T) {
	r := newRelease(t)
	r.templates(valueMap("main"))
	r.put("crds.yaml", fluxCRDs)
	r.run("kubectl apply -f crds.yaml")
	r.run("kubectl wait --for=condition=Established -f crds.yaml")
	r.Create(`{apiVersion: source.toolkit.fluxcd.io/v1, kind: HelmRepository, metadata: {name: charts}, spec: {url: "` + r.publish() + `"}}`)
	r.Create(`{apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease, metadata: {name: shop}, spec: {releaseName: rel, values: {v: flux},
		chart: {spec: {chart: shop, sourceRef: {kind: HelmRepository, name: charts}}}}}`)
	r.run("helm install rel chart --set v=flux")
	r.save("berth import flux shop", "app.yaml")
	r.refuse("berth apply -f app.yaml", "managed by the Flux HelmRelease $NS/shop", "flux suspend helmrelease shop")
	r.run(`kubectl patch helmrelease/shop --type=merge -p {"spec":{"suspend":true}}`)
	r.run("berth apply -f app.yaml", "takes over the Helm release $NS/rel")
	r.holds("configmap/main", ".data.v", "flux")
}

func TestAPublishedChartIsNamedAsHelmNamesIt(t *testing.T) {
	r := newRelease(t)
	r.templates(valueMap("main"))
	r.put("chart/templates/NOTES.txt", "Open {{ .Release.Name }} now.")
	repository := r.publish()
	r.run("helm repo add demo " + repository)
	r.refuse("berth apply demo/shop --name rel -n $NS-new", "$NS-new")
	r.refuse("berth diff demo/shop --name rel -n $NS-new --create-namespace", "create  Namespace $NS-new")
	r.run("berth apply demo/shop --name rel -n $NS-new --create-namespace", "NOTES:\nOpen rel now.")
	r.run("berth apply shop --repo "+repository+" --version ^1 --name rel -n $NS-new", "no changes")
	r.run("berth status --name rel -n $NS-new", "Open rel now.")
	server := httptest.NewServer(registry.Handler())
	t.Cleanup(server.Close)
	host := server.Listener.Addr().String()
	r.run("helm push www/shop-1.0.0.tgz oci://" + host + "/charts --plain-http")
	r.run("berth apply oci://"+host+"/charts/shop --version 1.x --insecure-host "+host+" --name rel -n $NS-new", "no changes")
	r.refuse("berth apply demo/shop --version ^2 --name rel", "1.0.0")
	r.refuse("berth apply other/shop --name rel", "has no repository other")
	r.run(deleteApp + " -n $NS-new")
	r.holds("namespace/$NS-new", ".status.phase", "Active")
}

func TestFlagsSetValuesAsHelmsDo(t *testing.T) {
	r := newRelease(t)
	r.templates(`{apiVersion: v1, kind: ConfigMap, metadata: {name: main}, data: {all: {{ toJson .Values | b64enc }}, types: "{{ typeOf .Values.n }} {{ typeOf .Values.j }}"}}`)
	r.put("values.yaml", "{list: [{a: 1}, {a: 2}, {a: 3}], order: file}")
	r.put("text", "\ufeffone, \"two\"\r\n{{ three }}: \\")
	const flags = ` --values values.yaml --set-file list[2].a=text,other=text --set-string order=string,list[0].a=007 --set order=set,n=5` +
		` --set-json order="json",list[1].a={"b":[1,null]} --set-json {"j":7,"m":{"k":true}}`
	data := func(out string) string {
		_, after, _ := strings.Cut(out, "data: {all")
		line, _, _ := strings.Cut(after, "\n")
		return line
	}
	want := data(r.run("helm template rel chart" + flags))
	if got := data(r.run("berth render chart" + flags)); got != want || want == "" {
		t.Errorf("berth gives %s\nand helm   %s", got, want)
	}
	r.refuse("berth render chart --set-json a=text", "--set-json a: the value is not JSON")
	r.refuse("berth render chart --set-file a=missing", "--set-file a: open missing")
	r.refuse("berth render chart --version 1.0.0", "--version is for a chart in a repository")
}
