package deploy_test

import (
	"encoding/base64"
	"encoding/json"
	"encoding/pem"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	admissionv1 "k8s.io/api/admission/v1"
	"k8s.io/client-go/rest"

	"berth.dev/berth/internal/packaging/deploy"
	"berth.dev/berth/internal/packaging/deploy/kapp"
	"berth.dev/berth/internal/testbed/cluster"
)

// actAs has the App's requests made as a user, once that user may read its inventory.
func (f *fixture) actAs(user string) {
	config := rest.CopyConfig(cluster.Shared(f.TB).Config)
	config.Impersonate.UserName = user
	f.connect(config)
	f.eventually(func() string {
		if _, err := f.Inventory(f.ctx); err != nil {
			return err.Error()
		}
		return ""
	})
}

// grant has the App act as a user who has only these rules, and only in its namespace.
func (f *fixture) grant(rules string) {
	f.create("{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: r}, rules: ["+rules+"]}",
		"{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: r}, roleRef: {kind: Role, name: r}, subjects: [{kind: User, name: NS}]}")
	f.actAs(f.Namespace)
}

func TestTakingAMistakeOutHealsTheApp(t *testing.T) {
	f := newFixture(t)
	f.grant("{apiGroups: [''], resources: [configmaps], verbs: ['*']}")
	for _, mistake := range []string{secret("forbidden", ""), configMap("a/b", ""), configMap("b, namespace: NS-other", ""), widget("unknown")} {
		f.wantState(f.step(f.desired(configMap("a", ""), mistake)), deploy.Failed)
		f.wantState(f.step(f.desired(configMap("a", ""))), deploy.Ready)
	}
	f.step(f.desired(configMap("a", ""), secret("forbidden", "")))
	f.deleteAll()
	f.wantAbsent("ConfigMap/a", "ConfigMap/shop.berth")
}

func TestAnAppThatOwnsItsOwnAccessCanBeDeleted(t *testing.T) {
	for _, scope := range []string{"", "Cluster"} {
		t.Run(scope+"RoleBinding", func(t *testing.T) {
			f := newFixture(t)
			rbac := func(kind, fields string) string {
				return "{apiVersion: rbac.authorization.k8s.io/v1, kind: " + scope + kind + ", metadata: {name: NS}, " + fields + "}"
			}
			docs := []string{
				account("deployer"), configMap("a", ""), secret("s", ""),
				rbac("Role", "rules: [{apiGroups: ['*'], resources: ['*'], verbs: ['*']}]"),
				rbac("RoleBinding", "roleRef: {apiGroup: rbac.authorization.k8s.io, kind: "+scope+"Role, name: NS}, subjects: [{kind: ServiceAccount, name: deployer, namespace: NS}]"),
			}
			if scope == "Cluster" {
				docs = append(docs, "{apiVersion: v1, kind: Namespace, metadata: {name: NS}}")
			}
			f.apply(docs...)
			f.actAs("system:serviceaccount:" + f.Namespace + ":deployer")
			f.requests()
			result := f.keep(f.Delete(f.ctx, f.inv))
			f.wantState(result, deploy.Ready)
			if len(result.Warnings) > 0 {
				t.Error(result.Warnings)
			}
			lower := strings.ToLower(scope)
			f.wantOrder(f.requests(), "DELETE configmaps/shop.berth", "PATCH "+lower+"roles/NS", "DELETE "+lower+"rolebindings/NS")
			f.wantAbsent("ConfigMap/a", "Secret/s", "ConfigMap/shop.berth", "ServiceAccount/deployer", scope+"RoleBinding/NS")
			if role := f.get(scope + "Role/NS"); role != nil && len(role.GetOwnerReferences()) == 0 {
				t.Error("the role is neither deleted nor left to the garbage collector")
			}
		})
	}
}

// stripLabels is an admission webhook.
func stripLabels(w http.ResponseWriter, r *http.Request) {
	var review admissionv1.AdmissionReview
	if err := json.NewDecoder(r.Body).Decode(&review); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	review.Response = &admissionv1.AdmissionResponse{
		UID:       review.Request.UID,
		Allowed:   true,
		PatchType: new(admissionv1.PatchTypeJSONPatch),
		Patch:     []byte(`[{"op": "add", "path": "/metadata/labels", "value": {}}]`),
	}
	must(w.Write(must(json.Marshal(review))))
}

func TestAnObjectWhoseLabelsAreStrippedOnAdmissionIsStillTheApps(t *testing.T) {
	f := newFixture(t)
	f.watch()
	webhook := httptest.NewTLSServer(http.HandlerFunc(stripLabels))
	defer webhook.Close()
	authority := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: webhook.Certificate().Raw})
	configuration := must(f.stream(`{apiVersion: admissionregistration.k8s.io/v1, kind: MutatingWebhookConfiguration, metadata: {name: NS},
  webhooks: [{name: strip.example.com, sideEffects: None, admissionReviewVersions: [v1], clientConfig: {url: "` + webhook.URL + `"},
    namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: NS}},
    rules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [serviceaccounts]}]}]}`)[0].Unstructured())
	for _, path := range kapp.NewPath("webhooks.*.clientConfig.caBundle").Expand(configuration.Object) {
		path.Set(configuration.Object, base64.StdEncoding.EncodeToString(authority))
	}
	must(f.admin.Create(f.ctx, configuration))
	f.eventually(func() string {
		probe := must(f.stream(account("NS, namespace: NS, labels: {a: b}"))[0].Unstructured())
		if len(must(f.admin.DryRun().Create(f.ctx, probe)).GetLabels()) > 0 {
			return "the webhook is not in force"
		}
		return ""
	})
	f.apply(account("NS"))
	f.restart()
	f.wantDrift("")
	f.wantText(strings.Join(f.check().Warnings, "\n"), "ServiceAccount NS/NS: an admission webhook or policy removes berth's labels")
	f.apply(configMap("a", ""))
	f.wantAbsent("ServiceAccount/NS")
}
