package deploy_test

import (
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth.dev/berth/internal/packaging/cluster/kube"
)

// earlierTool writes objects as a tool does that deployed them before berth.
type earlierTool struct {
	manager    string
	serverSide bool
	// manifestAnnotation is where it keeps what it sent, and annotation is another that it adds.
	manifestAnnotation, annotation string
}

var earlierTools = map[string]earlierTool{
	"kubectl apply":       {manager: "kubectl-client-side-apply", manifestAnnotation: "kubectl.kubernetes.io/last-applied-configuration"},
	"kubectl server-side": {manager: "kubectl", serverSide: true},
	"kubectl create":      {manager: "kubectl-create"},
	"Helm 3":              {manager: "helm", annotation: "meta.helm.sh/release-name"},
	"Helm 4":              {manager: "helm", serverSide: true, annotation: "meta.helm.sh/release-name"},
	"Flux HelmRelease":    {manager: "helm-controller", annotation: "meta.helm.sh/release-name"},
	"Flux Kustomization":  {manager: "kustomize-controller", serverSide: true},
	"Argo CD":             {manager: "argocd-controller", annotation: "argocd.argoproj.io/tracking-id"},
}

func (tool earlierTool) install(f *fixture, doc string) {
	body := f.parse(doc)
	annotations := map[string]string{}
	if tool.manifestAnnotation != "" {
		annotations[tool.manifestAnnotation] = string(must(body.MarshalJSON()))
	}
	if tool.annotation != "" {
		annotations[tool.annotation] = "shop"
	}
	body.SetAnnotations(annotations)
	if tool.serverSide {
		f.applyAs(tool.manager, string(must(body.MarshalJSON())))
		return
	}
	must(f.resource(kube.RefOf(body)).Create(f.ctx, body, metav1.CreateOptions{FieldManager: tool.manager}))
}

func TestTakingOverAnEqualRenderChangesNoGeneration(t *testing.T) {
	t.Parallel()
	for name, tool := range earlierTools {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			const container = "env: [{name: A, value: a}], resources: {limits: {cpu: 0.5}}, args: null"
			old := deploymentWith("", "serviceAccountName: a", container)
			docs := []string{
				workload("StatefulSet", "volumeClaimTemplates: [{metadata: {name: v}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}]", "", container),
				workload("DaemonSet", "", "", container), job("web", "web:1"), serviceWith("type: NodePort, ports: [{port: 80}]"), old,
			}
			for _, doc := range docs {
				tool.install(f, doc)
			}
			f.edit("Deployment/web", "spec: {replicas: 5}", "scale")
			f.mustPatchAs("kubectl-rollout", old, "spec: {template: {metadata: {annotations: {kubectl.kubernetes.io/restartedAt: then}}}}")
			state := func() (all string) {
				for _, doc := range docs {
					live := f.live(doc)
					all += printed(live) + strings.Repeat("generation\n", int(live.GetGeneration()))
				}
				return all
			}
			before := state()
			f.deployAsShown(docs...)
			if after := state(); after != before {
				t.Fatalf("the objects changed from\n%s\nto\n%s", before, after)
			}
			if managers := f.field("Deployment/web", "metadata.managedFields"); strings.Contains(managers, "manager:"+tool.manager+" ") {
				t.Errorf("the tool still has fields: %s", managers)
			}

			f.deployAsShown(deploymentWith("strategy: {type: Recreate}", "", "image: web"))
			want := deploymentWith("replicas: 5, strategy: {type: Recreate}", "", "image: web")
			f.wantFresh(strings.Replace(want, "{metadata: {labels", "{metadata: {annotations: {kubectl.kubernetes.io/restartedAt: then}, labels", 1))
		})
	}
}

func TestATakeoverRemovesWhatTheRenderLacks(t *testing.T) {
	t.Parallel()
	for name, tool := range earlierTools {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			tool.install(f, deploymentWith("", "serviceAccountName: a", "env: [{name: A, value: a}, {name: B, value: b}]"))
			tool.install(f, policyWith("egress: [{}]"))
			docs := []string{policyWith(""), deploymentWith("", "", "env: [{name: B, value: b}]")}
			f.deployAsShown(docs...)
			f.wantFresh(docs[0])
			f.wantFresh(docs[1])
		})
	}
}

func TestATakeoverLeavesAnOldDefault(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"kubectl apply", "Helm 3", "Helm 4"} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			tool := earlierTools[name]
			doc := deploymentWith("", "", "image: web")
			tool.install(f, deploymentWith("", "", ""))
			f.mustPatchAs(tool.manager, doc, replaceAt(mainContainer+"/image", "web"))
			f.deployAsShown(doc)
			f.wantField("Deployment/web", "metadata.generation", "2")
		})
	}
}

func TestATakeoverLeavesAVariableThatIsSetTwice(t *testing.T) {
	t.Parallel()
	for name, env := range map[string]string{
		"alone":        "env: [{name: A, value: a}, {name: A, value: b}]",
		"among others": "env: [{name: A, value: a}, {name: B, value: b}, {name: A, value: b}, {name: C, value: c}]",
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			doc := deploymentWith("", "", env)
			earlierTools["Helm 3"].install(f, doc)
			f.deployAsShown(doc)
			f.edit("Deployment/web", "metadata: {labels: null}")
			f.deployAsShown(doc)
			f.wantField("Deployment/web", "metadata.generation", "1")
			doc = deploymentWith("", "", "env: [{name: B, value: b}]")
			f.deployAsShown(doc)
			f.wantFresh(doc)
		})
	}
}

func TestAnObjectThatTheFirstReleaseAdoptedLosesItsEarlierManager(t *testing.T) {
	f := newFixture(t)
	old := deploymentWith("", "", "env: [{name: A, value: a}]")
	earlierTools["Helm 3"].install(f, old)
	f.applyAs("berth", old)
	doc := deploymentWith("strategy: {type: Recreate}", "", "")
	f.deployAsShown(doc)
	f.wantFresh(doc)
}

func TestDataThatNoManifestHadOutlivesATakeover(t *testing.T) {
	f := newFixture(t)
	f.createAs("kubectl-create", configMap("literal", "theirs: x, ours: x"))
	f.createAs("helm", configMap("filled", "ours: x"))
	f.mustPatchAs("kubectl-client-side-apply", configMap("filled", ""), "data: {theirs: x}")
	f.deployAsShown(configMap("literal", "ours: x"), configMap("filled", "ours: x"))
	f.deployAsShown(configMap("literal", ""), configMap("filled", ""))
	f.wantField("ConfigMap/literal", "data", "map[theirs:x]")
	f.wantField("ConfigMap/filled", "data", "map[theirs:x]")
}

func TestWhatAPersonPreparedOutlivesATakeover(t *testing.T) {
	f := newFixture(t)
	f.createAs("kubectl-client-side-apply", secret("prepared", "k: v"), "{apiVersion: v1, kind: Namespace, metadata: {name: NS-prepared, labels: {mesh: enabled}}}")
	f.apply(secret("prepared", ""), "{apiVersion: v1, kind: Namespace, metadata: {name: NS-prepared}}")
	f.wantField("Secret/prepared", "data.k", "dg==")
	f.wantField("Namespace/NS-prepared", "metadata.labels.mesh", "enabled")
}

func TestAnObjectWithNoManagedFieldsLosesNothing(t *testing.T) {
	f := newFixture(t)
	doc := deploymentWith("", "", "")
	f.createAs("helm", deploymentWith("replicas: 5", "", ""))
	f.mustPatchAs("backup", doc, replaceAt("/metadata/managedFields", "[{}]"))
	f.deployAsShown(doc)
	f.deployAsShown(deploymentWith("strategy: {type: Recreate}", "", ""))
	f.wantFresh(deploymentWith("replicas: 5, strategy: {type: Recreate}", "", ""))
}
