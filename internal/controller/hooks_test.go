package controller_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	"berth.dev/berth/internal/testbed/scene"
)

// hookedApp has a ConfigMap of its own name, and a Job PREFIX+APP-EVENT at each of some events.
func hookedApp(name, value, prefix string, events ...string) string {
	template := configMap(name, value)
	for _, event := range events {
		template += fmt.Sprintf("---\n{apiVersion: batch/v1, kind: Job, metadata: {name: %s%s-%s, annotations: {helm.sh/hook: %[3]s, helm.sh/hook-delete-policy: hook-succeeded}},"+
			" spec: {template: {spec: {restartPolicy: Never, containers: [{name: main, image: shop}]}}}}\n", prefix, name, event)
	}
	return customApp(name, "fetch: ["+chart(template)+"]", "template: [{helmTemplate: {lifecycle: true}}]")
}

func TestHooksOfEveryEventRunOnceThroughKills(t *testing.T) {
	n := exclusive(t)
	s := scene.In(t, n.cluster, n.namespace)
	// Each App is named after the operation in which it is killed.
	operations := []string{"install", "upgrade", "rollback", "delete"}
	hooked := func(operation, value string) string {
		return hookedApp(operation, value, "", "pre-"+operation, "post-"+operation)
	}
	controller := n.start()
	for _, operation := range operations[1:] {
		n.apply(hooked(operation, "one"))
		n.awaitApp(operation, kappctrl.Ready)
	}
	n.apply(hooked("rollback", "two"))
	n.awaitValue("rollback", "two")
	n.awaitApp("rollback", kappctrl.Ready)
	controller.Kill()

	journal := s.Journal()
	n.apply(hooked("install", "one"), hooked("upgrade", "two"))
	n.delete("delete", &kappctrl.App{})
	// The command stores the rollback and gives up on its hook, which leaves the rest to the controller.
	_ = n.cluster.Command(t, "berth", "rollback", "--name", "rollback", "-n", n.namespace, "--wait-timeout=1ms").Run()
	for _, stage := range []string{"pre", "post"} {
		controller = n.start()
		for _, operation := range operations {
			s.Get("batch/v1", "Job", operation+"-"+stage+"-"+operation)
		}
		controller.Kill()
		// These are still running when the next controller starts, and those end while there is none.
		s.FinishJob("install-" + stage + "-install")
		s.FinishJob("delete-" + stage + "-delete")
		controller = n.start()
		n.awaitGone("install-"+stage+"-install", &batchv1.Job{})
		n.awaitGone("delete-"+stage+"-delete", &batchv1.Job{})
		controller.Kill()
		s.FinishJob("upgrade-" + stage + "-upgrade")
		s.FinishJob("rollback-" + stage + "-rollback")
	}
	n.start()
	n.awaitApp("install", kappctrl.Ready)
	n.awaitApp("upgrade", kappctrl.Ready)
	n.awaitGone("rollback-post-rollback", &batchv1.Job{})
	n.awaitGone("delete", &kappctrl.App{})
	n.awaitValue("rollback", "one")
	n.delete("install", &corev1.ConfigMap{})
	n.awaitValue("install", "one")

	seen := strings.Fields(journal.Take())
	for _, operation := range operations {
		got := slices.DeleteFunc(slices.Clone(seen), func(entry string) bool { return !strings.HasPrefix(entry, "+"+operation+"-") })
		if want := fmt.Sprintf("+%[1]s-pre-%[1]s +%[1]s-post-%[1]s", operation); strings.Join(got, " ") != want {
			t.Errorf("the Jobs that were created are %q, want %s", got, want)
		}
	}
}

func TestAFailedHookRunsAgainOnlyAtAKickOrNewInputs(t *testing.T) {
	n := shared(t)
	s := scene.In(t, n.cluster, n.namespace)
	journal := s.Journal()
	const job = "bad-shop-pre-install"
	failAgain := func(want string) {
		t.Helper()
		n.awaitApp("shop", kappctrl.Reconciling, "the pre-install hook is running")
		s.FinishJob(job)
		failures := n.awaitApp("shop", kappctrl.ReconcileFailed, "the pre-install hook failed").Status.ConsecutiveReconcileFailures
		n.patch("shop", &kappctrl.App{}, fmt.Sprintf(`{"metadata":{"annotations":{"resync":"%d"}}}`, failures))
		n.eventually(func() error {
			if app := n.awaitApp("shop", kappctrl.ReconcileFailed); app.Status.ConsecutiveReconcileFailures == failures {
				return fmt.Errorf("it has not synced again: %s", toJSON(app.Status))
			}
			return nil
		})
		if got := journal.Take(); got != want {
			t.Fatalf("the cluster saw %q, want %q", got, want)
		}
	}
	n.apply(hookedApp("shop", "one", "bad-", "pre-install"))
	failAgain("+" + job)
	n.patch("shop", &kappctrl.App{}, `{"spec":{"paused":true}}`)
	n.awaitPaused("shop")
	n.patch("shop", &kappctrl.App{}, `{"spec":{"paused":false}}`)
	failAgain("-" + job + " +" + job)
	n.apply(hookedApp("shop", "two", "bad-", "pre-install"))
	failAgain("-" + job + " +" + job)
}

func TestFortyHooksThatNeverEndHoldUpNoOtherApp(t *testing.T) {
	n := shared(t)
	const stuck = 40
	for i := range stuck {
		n.apply(hookedApp(fmt.Sprint("stuck", i), "one", "", "pre-install"))
	}
	n.eventually(func() error {
		var jobs batchv1.JobList
		n.must(n.admin.List(n.Context(), &jobs, client.InNamespace(n.namespace)))
		if len(jobs.Items) < stuck {
			return fmt.Errorf("%d hooks have started", len(jobs.Items))
		}
		return nil
	})
	n.apply(app("bystander", configMap("settings", "one")))
	n.awaitApp("bystander", kappctrl.Ready)
	n.awaitApp("stuck0", kappctrl.Reconciling, "the pre-install hook is running")
	if n.exists("stuck0", &corev1.ConfigMap{}) {
		t.Error("an object went ahead of its hook")
	}
}
