package controller_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	"berth.dev/berth/internal/packaging/deploy/revision"
)

// passwordTemplate renders the Secret db with a generated password, beside valueTemplate's ConfigMap.
const passwordTemplate = valueTemplate + `---
apiVersion: v1
kind: Secret
metadata: {name: db}
stringData: {password: "{{ randAlphaNum 20 }}"}
`

// passwordApp is the App shop, whose ConfigMap holds value.
func passwordApp(value string, fields ...string) string {
	step := "template: [{helmTemplate: {valuesFrom: [{inline: {value: " + value + "}}]}}]"
	return customApp("shop", append(fields, "fetch: ["+chart(passwordTemplate)+"]", step)...)
}

func (n *tenant) password() string {
	n.Helper()
	var db corev1.Secret
	n.eventually(func() error { return n.get("db", &db) })
	return string(db.Data["password"])
}

// revisionSecrets returns the names of the Secrets that hold the tenant's revisions.
func (n *tenant) revisionSecrets() []string {
	n.Helper()
	var secrets corev1.SecretList
	n.must(n.admin.List(n.Context(), &secrets, client.InNamespace(n.namespace), client.HasLabels{revision.AppLabel}))
	var names []string
	for _, secret := range secrets.Items {
		names = append(names, secret.Name)
	}
	return names
}

func (n *tenant) awaitRevisionSecrets(want ...string) {
	n.Helper()
	n.eventually(func() error {
		if got := n.revisionSecrets(); !slices.Equal(got, want) {
			return fmt.Errorf("the revisions are %v, want %v", got, want)
		}
		return nil
	})
}

// berth runs the command line as the administrator, and returns all that it printed.
func (n *tenant) berth(stdin string, args ...string) (string, error) {
	command := n.cluster.Command(n, "berth", append(args, "--namespace", n.namespace)...)
	command.Stdin = strings.NewReader(strings.ReplaceAll(stdin, "$NS", n.namespace))
	output, err := command.CombinedOutput()
	return string(output), err
}

func (n *tenant) mustBerth(stdin string, args ...string) string {
	n.Helper()
	output, err := n.berth(stdin, args...)
	if err != nil {
		n.Fatalf("berth %s: %v\n%s", args, err, output)
	}
	return output
}

// webSource serves one file, whose text a test can change. With no text at all it is down.
type webSource struct {
	text  atomic.Pointer[string]
	fetch string
}

func newWebSource(t *testing.T, text string) *webSource {
	source := &webSource{}
	source.text.Store(&text)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		if text := source.text.Load(); text != nil {
			fmt.Fprint(w, *text)
		} else {
			w.WriteHeader(http.StatusNotFound)
		}
	}))
	t.Cleanup(server.Close)
	source.fetch = "{http: {url: '" + server.URL + "/all.yaml'}}"
	return source
}

func TestAGeneratedPasswordLastsUntilItIsRegenerated(t *testing.T) {
	n := shared(t)
	n.apply(passwordApp("one"))
	first := n.password()
	n.apply(passwordApp("two"))
	n.awaitValue("shop", "two")
	n.awaitApp("shop", kappctrl.Ready)
	n.delete("db", &corev1.Secret{})
	if got := n.password(); got != first {
		t.Fatal("an upgrade or a repair changed the password")
	}

	n.kubectl("annotate", "app/shop", kappctrl.RegenerateAnnotation+"=db@1")
	n.eventually(func() error {
		if n.password() == first {
			return fmt.Errorf("the password is as it was")
		}
		return nil
	})
	second := n.password()
	n.apply(passwordApp("three"))
	n.awaitValue("shop", "three")
	if n.awaitApp("shop", kappctrl.Ready).Status.Revision != 4 || n.password() != second {
		t.Errorf("the annotation was acted on twice:\n%s", n.mustBerth("", "history", "--name", "shop"))
	}
}

func TestAfterARestartARepairNeedsNoSourceAndNoRender(t *testing.T) {
	n := exclusive(t)
	source := newWebSource(t, configMap("settings", "one"))
	first := n.start()
	n.apply(customApp("shop", "fetch: ["+source.fetch+"]", "template: [{ytt: {}}]"))
	n.awaitApp("shop", kappctrl.Ready)

	first.Kill()
	source.text.Store(nil)
	n.delete("settings", &corev1.ConfigMap{})
	second := n.start()
	n.awaitValue("settings", "one")
	n.kubectl("annotate", "app/shop", "resync=now")
	n.awaitApp("shop", kappctrl.ReconcileFailed, "FetchFailed")

	source.text.Store(new(configMap("settings", "one")))
	n.awaitApp("shop", kappctrl.Ready)
	if renders := second.Metric(t, "berth_renders_total"); renders != 0 {
		t.Errorf("the second controller rendered %v times", renders)
	}
	n.awaitRevisionSecrets("shop.berth.v1")
}

func TestASourceThatAnswersWithNothingPrunesNothing(t *testing.T) {
	n := shared(t)
	source := newWebSource(t, configMap("kept", "one"))
	n.apply(customApp("shop", "fetch: ["+source.fetch+", "+inline("a.yaml", configMap("other", "one"))+"]", "template: [{ytt: {}}]"))
	n.awaitApp("shop", kappctrl.Ready)
	source.text.Store(new(""))
	n.kubectl("annotate", "app/shop", "resync=now")
	n.awaitApp("shop", kappctrl.ReconcileFailed, "FetchFailed", "answers with nothing")
	n.awaitValue("kept", "one")
}

func TestASourceThatHangsDelaysNeitherARepairNorAnotherApp(t *testing.T) {
	n := exclusive(t)
	var hangs atomic.Bool
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if hangs.Load() {
			<-r.Context().Done()
		}
		fmt.Fprint(w, configMap("settings", "one"))
	}))
	defer server.Close()
	controller := n.start("--concurrency", "1")
	defer controller.Kill()
	n.apply(customApp("slow", "fetch: [{http: {url: '"+server.URL+"/all.yaml'}}]", "template: [{ytt: {}}]"))
	n.awaitApp("slow", kappctrl.Ready)

	hangs.Store(true)
	n.kubectl("annotate", "app/slow", "resync=now")
	n.apply(app("other", configMap("other", "one")))
	n.awaitValue("other", "one")
	n.delete("settings", &corev1.ConfigMap{})
	n.awaitValue("settings", "one")
	if fetch := n.awaitApp("slow", kappctrl.Ready).Status.Fetch; fetch.ExitCode != 0 {
		t.Errorf("that happened only after the fetch had given up: %s", fetch.Error)
	}
}

func TestHistoryKeepsItsLimitAndTheLastGoodRevisionAndGoesWithTheApp(t *testing.T) {
	n := shared(t)
	release := func(objects string) { n.apply(app("shop", objects, "revisionHistoryLimit: 2")) }
	release(configMap("settings", "good"))
	n.awaitApp("shop", kappctrl.Ready)
	for _, value := range []string{"two", "three", "four"} {
		release(configMap("settings", value) + configMap("Not_A_Name", value))
		n.awaitApp("shop", kappctrl.ReconcileFailed, "Not_A_Name")
	}
	n.awaitRevisionSecrets("shop.berth.v1", "shop.berth.v3", "shop.berth.v4")
	release(configMap("settings", "five"))
	n.awaitRevisionSecrets("shop.berth.v4", "shop.berth.v5")

	n.delete("shop", &kappctrl.App{})
	n.awaitGone("shop", &kappctrl.App{})
	if left := n.revisionSecrets(); len(left) > 0 {
		t.Errorf("left behind: %v", left)
	}
}

func TestAnAppThatMayNotWriteSecretsCarriesOnWithAWarning(t *testing.T) {
	n := shared(t)
	n.kubectl("create", "serviceaccount", "modest")
	n.kubectl("create", "role", "modest", "--verb=*", "--resource=configmaps")
	n.kubectl("create", "rolebinding", "modest", "--role=modest", "--serviceaccount="+n.namespace+":modest")
	release := func(value string) { n.apply(app("shop", configMap("settings", value), "serviceAccountName: modest")) }
	release("one")
	n.awaitApp("shop", kappctrl.Ready, "no revision is stored")
	release("two")
	n.awaitValue("settings", "two")
	n.awaitApp("shop", kappctrl.Ready)
	n.delete("settings", &corev1.ConfigMap{})
	n.awaitValue("settings", "two")

	n.kubectl("patch", "role", "modest", "--type=json", `--patch=[{"op":"add","path":"/rules/0/resources/-","value":"secrets"}]`)
	release("three")
	n.awaitValue("settings", "three")
	if warnings := n.awaitApp("shop", kappctrl.Ready).Status.Warnings; len(warnings) > 0 || len(n.revisionSecrets()) != 1 {
		t.Errorf("with the right granted, it has %v and warns %q", n.revisionSecrets(), warnings)
	}
}

func TestADamagedRevisionIsNamedAndPrunesNothing(t *testing.T) {
	n := exclusive(t)
	source := newWebSource(t, configMap("settings", "one"))
	first := n.start()
	n.apply(passwordApp("one"), customApp("web", "fetch: ["+source.fetch+"]", "template: [{ytt: {}}]"))
	n.awaitApp("shop", kappctrl.Ready)
	n.awaitApp("web", kappctrl.Ready)
	password := n.password()

	first.Kill()
	source.text.Store(nil)
	n.kubectl("annotate", "--overwrite", "secret/shop.berth.v1", "secret/web.berth.v1", "berth.dev/record={")
	n.start()
	n.awaitApp("web", kappctrl.ReconcileFailed, "revision 1 is damaged: Secret "+n.namespace+"/web.berth.v1")
	n.awaitValue("settings", "one")
	n.awaitEvent(n.namespace, "Warning App shop RevisionDamaged revision 1 is damaged")
	n.awaitRevisionSecrets("shop.berth.v1", "shop.berth.v2", "web.berth.v1")
	if n.resync("shop"); n.password() != password {
		t.Error("the password changed")
	}
}
