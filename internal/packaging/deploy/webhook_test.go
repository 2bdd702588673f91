package deploy_test

import (
	"encoding/base64"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	admissionv1 "k8s.io/api/admission/v1"
	"sigs.k8s.io/yaml"
)

// mutateOnCreate has a webhook patch each Deployment that is created in the App's namespace.
func (f *fixture) mutateOnCreate(patch string) {
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var review admissionv1.AdmissionReview
		if err := json.NewDecoder(r.Body).Decode(&review); err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		review.Response = &admissionv1.AdmissionResponse{
			UID:       review.Request.UID,
			Allowed:   true,
			PatchType: new(admissionv1.PatchTypeJSONPatch),
			Patch:     must(yaml.YAMLToJSON([]byte(patch))),
		}
		_ = json.NewEncoder(w).Encode(review)
	}))
	f.Cleanup(server.Close)
	authority := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})
	// The certificate is added after parsing, since its text may hold the letters that stand for the namespace.
	configuration := f.parse(fmt.Sprintf(`{apiVersion: admissionregistration.k8s.io/v1, kind: MutatingWebhookConfiguration, metadata: {name: NS},
  webhooks: [{name: inject.example.com, sideEffects: None, admissionReviewVersions: [v1], clientConfig: {url: %q, caBundle: BUNDLE},
    namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: NS}}, timeoutSeconds: 30,
    rules: [{operations: [CREATE], apiGroups: [apps], apiVersions: [v1], resources: [deployments]}]}]}`, server.URL))
	text := strings.Replace(string(must(configuration.MarshalJSON())), "BUNDLE", base64.StdEncoding.EncodeToString(authority), 1)
	if err := configuration.UnmarshalJSON([]byte(text)); err != nil {
		f.Fatal(err)
	}
	configuration.SetNamespace("")
	must(f.admin.Create(f.ctx, configuration))

	probe := f.parse(deploymentWith("", "", ""))
	f.eventually(func() string {
		if !strings.Contains(printed(must(f.admin.DryRun().Create(f.ctx, probe))), "injected") {
			return "the webhook is not called"
		}
		return ""
	})
}

func TestWhatAWebhookSetsOnlyOnCreateStays(t *testing.T) {
	f := newFixture(t)
	f.mutateOnCreate(`[{op: add, path: /spec/template/spec/containers/-, value: {name: injected, image: proxy}},
  {op: add, path: /spec/template/spec/priorityClassName, value: injected}, {op: add, path: /spec/revisionHistoryLimit, value: 2},
  {op: add, path: ` + mainContainer + `/resources/limits, value: {cpu: "1"}}]`)
	for _, doc := range []string{
		deploymentWith("", "serviceAccountName: a", "resources: {}"),
		deploymentWith("", "serviceAccountName: a", "resources: {}, args: [a]"),
		deploymentWith("strategy: {type: Recreate}", "", "resources: {}, image: web"),
	} {
		f.deployAsShown(doc)
		f.wantFresh(doc)
	}
}

func TestADefaultIsMendedWhereNoSecondObjectMayBeCreated(t *testing.T) {
	f := newFixture(t)
	f.mutateOnCreate("[{op: add, path: /spec/template/spec/priorityClassName, value: injected}]")
	f.apply(deploymentWith("", "serviceAccountName: a", ""))
	f.create(object("v1", "ResourceQuota", "spec: {hard: {count/deployments.apps: 1}}"))
	f.edit("ResourceQuota/web", "status: {hard: {count/deployments.apps: 1}, used: {count/deployments.apps: 1}}", "status")
	doc := deploymentWith("strategy: {type: Recreate}", "", "")
	f.deployAsShown(doc)
	f.wantField("Deployment/web", "spec.strategy", "map[type:Recreate]")
	f.wantField("Deployment/web", "spec.template.spec.serviceAccountName", "<nil>")
	f.wantField("Deployment/web", "spec.template.spec.priorityClassName", "injected")
}

func TestAnInjectedBundleOutlivesAnUpgrade(t *testing.T) {
	f := newFixture(t)
	doc := func(more string) string {
		return `{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingWebhookConfiguration, metadata: {name: NS}, webhooks: [{name: a.example.com,
  sideEffects: None, admissionReviewVersions: [v1], clientConfig: {caBundle: null, service: {name: a, namespace: NS}}` + more + `}]}`
	}
	f.applyAs("helm", doc(", failurePolicy: Ignore"))
	f.mustPatchAs("cainjector", doc(""), "[{op: add, path: /webhooks/0/clientConfig/caBundle, value: YQ==}]")
	for _, more := range []string{"", ", timeoutSeconds: 5"} {
		f.deployAsShown(doc(more))
		f.wantFresh(strings.Replace(doc(more), "caBundle: null", "caBundle: YQ==", 1))
	}
}
