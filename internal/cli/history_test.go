package cli

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"
)

// stored runs a command that takes no input files, and returns all that it printed.
func (s shop) stored(code int, args ...string) string {
	s.Helper()
	var out bytes.Buffer
	args = append(args, "--kubeconfig", s.cluster.Kubeconfig, "--namespace", s.namespace, "--name", "shop")
	if got := Main(args, Streams{In: strings.NewReader(""), Out: &out, Err: &out}); got != code || strings.Contains(out.String(), "hunter") {
		s.Fatalf("berth %s: exit code %d, want %d and no secret\n%s", args, got, code, &out)
	}
	return strings.ReplaceAll(out.String(), s.namespace, "NS")
}

func (s shop) greeting() string {
	return s.kubectl("", "get", "configmap", "shop", "-o=jsonpath={.data.greeting}")
}

func TestHistoryAndRollbackNeedOnlyTheCluster(t *testing.T) {
	s := newShop(t)
	s.want(s.stored(1, "history"), "is not installed")
	s.berth(0, "apply", s.files())
	s.want(s.stored(1, "rollback"), "no revision before 1 succeeded")
	s.berth(0, "apply", s.files(), "--set", "greeting=hi,password=hunter3")
	s.berth(0, "apply", s.files(), "--set", "greeting=hi,password=hunter3")
	s.want(s.stored(0, "history", "--diff", "1..2"), "update  ConfigMap shop", "-  greeting: hello", "+  greeting: hi", "password: '*** (new)'")
	s.want(s.stored(1, "history", "--diff", "1..9"), "there is no revision 9")
	s.want(s.stored(1, "rollback", "--to", "9"), "it has no revision 9")

	s.stored(0, "rollback")
	var history []historyEntry
	if err := json.Unmarshal([]byte(s.stored(0, "history", "-o", "json")), &history); err != nil {
		t.Fatal(err)
	}
	var causes []string
	for _, entry := range history {
		causes = append(causes, entry.Version+" "+string(entry.Outcome)+" "+entry.Cause)
	}
	want := "1.0.0 Succeeded install; 1.0.0 Succeeded values or steps changed; 1.0.0 Succeeded rollback to 1"
	if got := strings.Join(causes, "; "); got != want || s.greeting() != "hello" {
		t.Errorf("the greeting is %s, and the history %s", s.greeting(), got)
	}

	// With no files, diff and apply compare the cluster with the revision.
	s.kubectl("", "delete", "configmap", "shop")
	s.want(s.stored(1, "diff"), "create  ConfigMap NS/shop")
	s.stored(0, "apply")
	s.stored(0, "diff")

	// To apply the rejected inputs again is to ask for them.
	s.berth(0, "apply", s.files(), "--set", "greeting=hi,password=hunter3")
	if got := s.greeting(); got != "hi" {
		t.Errorf("the greeting is %s", got)
	}
}

func TestApplyGoesBackAfterATimeoutIfTheAppAsks(t *testing.T) {
	s := newShop(t)
	files := s.file(shopInstall+"  rollback: {onFailure: true}\n", shopPackage, shopValues)
	s.berth(0, "apply", files)
	_, stderr := s.berth(1, "apply", files, "--set", "greeting=hi,job=true", "--wait-timeout=1s")
	s.want(stderr, "timed out after 1s", "it was rolled back, as revision 3")
	if jobs := s.kubectl("", "get", "jobs", "-o=name"); s.greeting() != "hello" || jobs != "" {
		t.Errorf("the greeting is %s, and the Jobs are %q", s.greeting(), jobs)
	}
}

func TestApplyFollowsDependsOnAndDeleteReversesIt(t *testing.T) {
	s := newShop(t)
	// The install's values are a Secret that the App makes.
	app := `
apiVersion: kappctrl.k14s.io/v1alpha1
kind: App
metadata: {name: secrets}
spec:
  fetch: [{inline: {paths: {all.yaml: '{apiVersion: v1, kind: Secret, metadata: {name: values}, stringData: {values.yaml: "{greeting: made, password: hunter2}"}}'}}}]
  template: [{ytt: {}}]
`
	install := shopInstall + "  dependsOn: [{name: secrets}]\n"
	_, stderr := s.berth(1, "apply", s.file(install, shopPackage))
	s.want(stderr, "spec.dependsOn: NS/secrets is not installed")
	_, stderr = s.berth(1, "apply", s.file(install, shopPackage, app+"  dependsOn: [{name: shop}]\n"))
	s.want(stderr, "cycle: NS/shop -> NS/secrets -> NS/shop")

	files := s.file(install, shopPackage, app)
	s.berth(0, "apply", files)
	s.berth(0, "apply", s.file(install, shopPackage))
	if got := s.greeting(); got != "made" {
		t.Errorf("the greeting is %s", got)
	}
	_, stderr = s.berth(0, "delete", files)
	if strings.Index(stderr, "NS/shop is deleted") > strings.Index(stderr, "NS/secrets is deleted") {
		t.Errorf("deleted in the wrong order:\n%s", stderr)
	}
}
