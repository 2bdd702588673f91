package deploy_test

import (
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/metadata"

	"berth.dev/berth/internal/packaging/cluster"
	"berth.dev/berth/internal/packaging/deploy/revision"
	testcluster "berth.dev/berth/internal/testbed/cluster"
)

const mainContainer = "/spec/template/spec/containers/0"

func replaceAt(path, value string) string {
	return "[{op: replace, path: " + path + ", value: " + value + "}]"
}

func TestAHandEditIsUndone(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ doc, edit string }{
		"named port":     {serviceWith("ports: [{name: http, port: 80}]"), replaceAt("/spec/ports/0/port", "81")},
		"unnamed port":   {serviceWith("ports: [{port: 80}]"), replaceAt("/spec/ports/0/port", "81")},
		"protocol":       {serviceWith("type: NodePort, ports: [{name: a, port: 80}, {name: b, port: 81}]"), replaceAt("/spec/ports/0/protocol", "UDP")},
		"Service type":   {serviceWith("type: ClusterIP, ports: [{port: 80}]"), "spec: {type: LoadBalancer, loadBalancerSourceRanges: [10.0.0.0/8]}"},
		"selector":       {serviceWith("selector: {a: b}, ports: [{port: 80}]"), "spec: {selector: {c: d}}"},
		"container port": {deploymentWith("", "", "ports: [{containerPort: 80}]"), replaceAt(mainContainer+"/ports/0/containerPort", "81")},
		"container name": {deploymentWith("", "", ""), replaceAt(mainContainer+"/name", "other")},
		"variable name":  {deploymentWith("", "", "env: [{name: A, value: a}, {name: B, value: b}]"), replaceAt(mainContainer+"/env/0/name", "C")},
		"mount path": {deploymentWith("", "volumes: [{name: v, emptyDir: {}}]", "volumeMounts: [{name: v, mountPath: /a}]"),
			replaceAt(mainContainer+"/volumeMounts/0/mountPath", "/b")},
		"value":     {deploymentWith("", "", "env: [{name: A, value: a}]"), replaceAt(mainContainer+"/env/0", "{name: A, valueFrom: {secretKeyRef: {name: s, key: k}}}")},
		"valueFrom": {deploymentWith("", "", "env: [{name: A, valueFrom: {secretKeyRef: {name: s, key: k}}}]"), replaceAt(mainContainer+"/env/0", "{name: A, value: a}")},
		"probe":     {deploymentWith("", "", "livenessProbe: {httpGet: {port: 80}}"), replaceAt(mainContainer+"/livenessProbe", "{tcpSocket: {port: 80}}")},
		"volume":    {deploymentWith("", "volumes: [{name: v, secret: {secretName: s}}]", ""), replaceAt("/spec/template/spec/volumes/0", "{name: v}")},
		"strategy":  {deploymentWith("strategy: {type: Recreate}", "", ""), "spec: {strategy: {type: RollingUpdate}}"},
		"argument":  {deploymentWith("", "", "args: [a]"), replaceAt(mainContainer+"/args", "[a, b]")},
		"toleration": {deploymentWith("", "tolerations: [{key: a, operator: Exists}]", ""),
			"[{op: add, path: /spec/template/spec/tolerations/-, value: {operator: Exists}}]"},
		"budget": {object("policy/v1", "PodDisruptionBudget", "spec: {minAvailable: 1}"), "spec: {minAvailable: null, maxUnavailable: 1}"},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			f.apply(c.doc)
			f.mustPatchAs("kubectl-edit", c.doc, c.edit)
			f.deployAsShown(c.doc)
			f.wantFresh(c.doc)
			f.wantDrift("")
		})
	}
}

func TestARepairRemovesOnlyWhatStandsInItsWay(t *testing.T) {
	f := newFixture(t)
	doc := deploymentWith("", "", "env: [{name: A, value: a}], livenessProbe: {httpGet: {port: 80}}")
	f.apply(doc)
	f.mustPatchAs("kubectl-edit", doc, `[{op: replace, path: `+mainContainer+`/livenessProbe, value: {tcpSocket: {port: 80}, periodSeconds: 5}},
  {op: replace, path: `+mainContainer+`/env, value: [{name: DEBUG, value: "1"}]},
  {op: add, path: `+mainContainer+`/volumeMounts, value: [{name: v, mountPath: /v}]}, {op: add, path: /spec/template/spec/volumes, value: [{name: v}]}]`)
	result := f.deployAsShown(doc)
	f.wantFresh(deploymentWith("", "volumes: [{name: v}]", `env: [{name: DEBUG, value: "1"}, {name: A, value: a}],
  livenessProbe: {httpGet: {port: 80}, periodSeconds: 5}, volumeMounts: [{name: v, mountPath: /v}]`))
	f.wantText(strings.Join(result.Warnings, "\n"), `Deployment NS/web: spec.template.spec.containers[name="main"].livenessProbe.tcpSocket, which kubectl-edit set, is removed`)
}

func TestAnInvalidRenderCostsNobodyAField(t *testing.T) {
	f := newFixture(t)
	doc := deploymentWith("", "", "")
	f.apply(doc)
	f.edit("Deployment/web", "spec: {minReadySeconds: 5}")
	before := printed(f.live(doc))
	f.wantText(f.step(f.desired(deploymentWith("replicas: -1", "", ""))).Summary(), "spec.replicas: Invalid value")
	if printed(f.live(doc)) != before {
		t.Errorf("the object changed to\n%s", printed(f.live(doc)))
	}
}

func TestAFixByHandThatTheRenderTookUpLeavesWithIt(t *testing.T) {
	f := newFixture(t)
	doc := deploymentWith("", "", "")
	f.apply(doc)
	f.mustPatchAs("kubectl-edit", doc, `[{op: add, path: /spec/template/spec/serviceAccountName, value: a}, {op: add, path: `+mainContainer+`/env, value: [{name: A, value: a}]}]`)
	f.deployAsShown(deploymentWith("", "serviceAccountName: a", "env: [{name: A, value: a}]"))
	f.deployAsShown(doc)
	f.wantFresh(doc)
}

func TestAControllerMayAddToAnAtomicList(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		doc        func(items string) string
		ours, path string
	}{
		"pull secrets": {func(items string) string { return object("v1", "ServiceAccount", "imagePullSecrets: ["+items+"]") }, "name", "/imagePullSecrets"},
		"tolerations":  {func(items string) string { return deploymentWith("", "tolerations: ["+items+"]", "") }, "key", "/spec/template/spec/tolerations"},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			with := func(names ...string) string {
				return c.doc("{" + c.ours + ": " + strings.Join(names, "}, {"+c.ours+": ") + "}")
			}
			f.keepRevisions()
			f.applyRevision(with("a"))
			f.mustPatchAs("openshift-controller-manager", with("a"), "[{op: add, path: "+c.path+"/-, value: {"+c.ours+": theirs}}]")
			f.wantPlan(f.diff(with("a")))
			f.apply(with("a"))
			f.wantFresh(with("a", "theirs"))
			f.wantDrift("")

			// Once berth has changed the list, the server no longer knows whose each item is.
			f.applyRevision(with("b"))
			f.wantFresh(with("theirs", "b"))
			f.mustPatchAs("openshift-controller-manager", with("a"), "[{op: add, path: "+c.path+"/-, value: {"+c.ours+": more}}]")
			f.applyRevision(with("b", "c"))
			f.wantFresh(with("theirs", "b", "more", "c"))
			f.applyRevision(c.doc(""))
			f.wantFresh(with("theirs", "more"))
			f.wantPlan(f.diff(c.doc("")))
		})
	}
}

// keepRevisions gives the App a store for them.
func (f *fixture) keepRevisions() {
	config := testcluster.Shared(f.TB).Config
	f.Revisions = revision.NewStore(cluster.Secrets{
		SecretInterface: corev1client.NewForConfigOrDie(config).Secrets(f.Namespace),
		Metadata:        metadata.NewForConfigOrDie(config).Resource(corev1.SchemeGroupVersion.WithResource("secrets")).Namespace(f.Namespace),
	}, f.Namespace, f.App.Name)
}

// applyRevision stores a render, and then applies it.
func (f *fixture) applyRevision(docs ...string) {
	f.Helper()
	stored := f.desired(docs...).Revision
	stored.Record.Number = len(must(f.Revisions.List(f.ctx)).History) + 1
	if err := f.Revisions.Create(f.ctx, &stored); err != nil {
		f.Fatal(err)
	}
	f.deployAsShown(docs...)
}

func TestNobodyMayAddToARolesRules(t *testing.T) {
	f := newFixture(t)
	doc := object("rbac.authorization.k8s.io/v1", "Role", "rules: [{apiGroups: [''], resources: [pods], verbs: [get]}]")
	f.apply(doc)
	f.mustPatchAs("some-operator", doc, "[{op: add, path: /rules/-, value: {apiGroups: [''], resources: [secrets], verbs: [get]}}]")
	f.deployAsShown(doc)
	f.wantFresh(doc)
}
