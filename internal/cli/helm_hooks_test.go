package cli

import (
	"strings"
	"testing"
)

// The same life is lived under each tool, and the cluster must see the same things in the same order.
func TestHooksRunAsUnderHelm(t *testing.T) {
	t.Parallel()
	life := []struct{ helm, berth, want string }{
		{
			"upgrade --install rel chart --set v=1", applyChart + " --set v=1",
			"+b +c +settings +a +migrate -c -b +main +after",
		},
		{
			"upgrade --install rel chart --set v=2", applyChart + " --set v=2",
			"-settings +settings -migrate +migrate ~main -after +after",
		},
		{"rollback rel 1", "berth rollback --name rel", "+undo ~main +undone"},
		{"test rel", "berth test --name rel", "+smoke +old-smoke"},
		{"uninstall rel", deleteApp, "+drain -drain -main +sweep"},
	}
	for _, tool := range []string{"helm3", "helm", "berth"} {
		t.Run(tool, func(t *testing.T) {
			r := newRelease(t)
			r.templates(valueMap("main"),
				hookJob("a", "pre-install", hookWeight(5)),
				hookJob("c", "pre-install", hookWeight(-1), deleteOnSuccess),
				hookJob("b", "pre-install", hookWeight(-1), deleteOnSuccess),
				hookJob("migrate", "pre-install, Pre-Upgrade", hookWeight(10)),
				`{apiVersion: v1, kind: ConfigMap, metadata: {name: settings, annotations: {helm.sh/hook: "pre-install,pre-upgrade", helm.sh/hook-weight: many}}}`,
				hookJob("after", "post-install,post-upgrade"),
				hookJob("undo", "pre-rollback"), hookJob("undone", "post-rollback"),
				hookJob("smoke", "test"), hookJob("old-smoke", "test-success", hookWeight(1)),
				hookJob("drain", "pre-delete", deleteOnSuccess), hookJob("sweep", "post-delete"))
			for _, step := range life {
				if tool == "berth" {
					r.run(step.berth)
				} else {
					r.run(tool + " " + step.helm)
				}
				r.saw(step.want)
			}
			r.run("kubectl get job/a job/after job/sweep configmap/settings")
		})
	}
}

func TestAFailedHookStaysAndAloneRunsAgain(t *testing.T) {
	r := newRelease(t)
	r.templates(valueMap("main"), hookJob("account", "pre-upgrade", deleteOnSuccess), hookJob("bad", "pre-upgrade", deleteOnSuccess))
	r.run(applyChart + " --set v=1")
	r.saw("+main")
	r.refuse("berth diff chart --name rel --set v=2", "2 to run", "run     Job $NS/bad (pre-upgrade hook)")
	r.refuse(applyChart+" --set v=2", "Job $NS/bad: the pre-upgrade hook failed")
	r.saw("+account +bad")
	r.run("berth status --name rel", "the pre-upgrade hook failed")
	r.run("berth history --name rel", "Failed")
	r.refuse(applyChart + " --set v=2")
	r.saw("-bad +bad")
	r.holds("configmap/main", ".data.v", "1")
}

func TestInstallHooksAreOwedUntilTheySucceed(t *testing.T) {
	r := newRelease(t)
	r.put("chart/crds/widget.yaml", widgetCRD)
	r.templates(valueMap("main"), hookJob(`"{{ .Values.pre }}"`, "pre-install"), hookJob(`"{{ .Values.post }}"`, "post-install"), hookJob("upgrade", "pre-upgrade"))
	r.refuse(applyChart + " --set pre=bad-pre,post=bad-post")
	r.saw("+bad-pre")
	r.refuse(applyChart + " --set pre=pre,post=bad-post")
	r.saw("+pre +main +bad-post")
	r.run(applyChart + " --set pre=pre,post=post")
	r.saw("+upgrade +post")
	r.run(applyChart+" --set pre=pre,post=post", "no changes")
	r.saw("")
}

func TestAFailedDeleteHookKeepsTheObjectsUntilItIsSkipped(t *testing.T) {
	r := newRelease(t)
	r.templates(valueMap("main"), hookJob("bad", "pre-delete", "helm.sh/hook-delete-policy: hook-failed"))
	r.run(applyChart)
	r.refuse(deleteApp, "the pre-delete hook failed")
	r.saw("+main +bad -bad")
	r.run("kubectl delete secret rel.berth.v1")
	r.refuse(deleteApp, "its delete hooks cannot be read", "--helm-lifecycle=false")
	r.run(deleteApp + " --helm-lifecycle=false")
	r.saw("-main")
}

func TestALostInventoryRunsNoHookAgainAndForgetsNoDeleteHook(t *testing.T) {
	r := newRelease(t)
	r.templates(valueMap("main"), hookJob("migrate", "pre-install,pre-upgrade"), hookJob("drain", "pre-delete"))
	r.run(applyChart)
	r.run("kubectl delete configmap rel.berth")
	r.run(applyChart)
	r.run("kubectl delete configmap rel.berth")
	r.run(deleteApp)
	r.saw("+migrate +main +drain -main")
}

func TestTurningTheLifecycleOnDeletesNothingAndRunsNothing(t *testing.T) {
	r := newRelease(t)
	r.templates(valueMap("main"), hookJob("seed", "pre-install", deleteOnSuccess), hookJob("migrate", "pre-install,pre-upgrade"),
		"{{ if .Release.IsInstall }}"+valueMap("first")+"{{ end }}")
	r.run(applyChart+" --helm-lifecycle=false", "rendered as ordinary objects")
	r.journal.Take()
	r.run(applyChart)
	r.saw("")
	r.run(applyChart + " --set v=2")
	r.saw("-migrate +migrate ~main -first")
	r.run("kubectl get job/seed")
}

func TestOnlyASlotThatChangesRunsHooks(t *testing.T) {
	r := newRelease(t)
	template := strings.Join([]string{
		valueMap("{{ .Release.Name }}"),
		hookJob("{{ .Release.Name }}-install", "pre-install"),
		hookJob("{{ .Release.Name }}-upgrade", "pre-upgrade"),
		hookJob("{{ .Release.Name }}-drop", "post-delete"),
	}, "\n---\n")
	apply := func(helm, slots string, parts ...string) {
		r.Helper()
		r.put("app.yaml", chartApp(template, "perSlot: true, helmTemplate: {lifecycle: true, "+helm+"}", "slots: {"+slots+"}"))
		r.run("berth apply -f app.yaml", parts...)
	}
	apply("", "a: {}", "slotHooks: true")
	r.saw("+rel-a +rel-install +rel")
	apply("", "")
	r.saw("-rel-a")
	apply("slotHooks: true", "b: {}")
	r.saw("+rel-b-install +rel-b")
	apply("slotHooks: true", "b: {values: [{inline: {v: 2}}]}")
	r.saw("+rel-b-upgrade ~rel-b")
	apply("slotHooks: true", "")
	r.saw("-rel-b +rel-b-drop")
	r.run(deleteApp)
	r.saw("-rel +rel-drop")
}

func TestTestsCanBeAPartOfADeploy(t *testing.T) {
	r := newRelease(t)
	template := strings.Join([]string{valueMap("main"), hookJob("after", "post-install"), hookJob("bad", "test")}, "\n---\n")
	r.put("app.yaml", chartApp(template, "helmTemplate: {lifecycle: true, test: true}", ""))
	r.refuse("berth apply -f app.yaml", "the test hook failed")
	r.saw("+main +after +bad")
}

func TestAHooksLogsAreShownMasked(t *testing.T) {
	r := newRelease(t)
	node := r.Kubelet("connecting with hunter2-of-the-chart\n\x1b[2Jno such table\n")
	pod := func(name, event string) string {
		return `{apiVersion: v1, kind: Pod, metadata: {name: ` + name + `, annotations: {helm.sh/hook: ` + event + `}},
  spec: {nodeName: ` + node + `, restartPolicy: Never, containers: [{name: main, image: shop}]}}`
	}
	r.templates(`{apiVersion: v1, kind: Secret, metadata: {name: db}, stringData: {password: hunter2-of-the-chart}}`, valueMap("main"),
		pod("smoke", "test"), pod("migrate", "pre-upgrade"))
	r.run(applyChart)
	for _, c := range []struct{ line, pod, phase, want string }{
		{"berth test --name rel", "smoke", "Succeeded", "its tests passed"},
		{applyChart + " --set v=2", "migrate", "Failed", "its last log lines"},
	} {
		var out strings.Builder
		cmd := r.command(c.line)
		cmd.Stdout = &out
		cmd.Stderr = &out
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		r.SetStatus(r.Get("v1", "Pod", c.pod), "phase: "+c.phase)
		if err := cmd.Wait(); (err != nil) != (c.phase == "Failed") {
			t.Fatalf("%s: %v\n%s", c.line, err, &out)
		}
		r.has(c.line, out.String(), []string{c.want, "connecting with ***", "no such table"})
		if strings.ContainsAny(out.String(), "\x1b") || strings.Contains(out.String()+r.field("configmap/rel.berth", ".data"), "hunter") {
			t.Errorf("%s shows or stores what it must not:\n%s", c.line, &out)
		}
	}
}

const widgetCRD = `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: widgets.$NS.test},
  spec: {group: $NS.test, scope: Namespaced, names: {kind: Widget, plural: widgets},
  versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, description: first}}}]}}`

func TestCRDsComeFirstAreUpgradedAndStay(t *testing.T) {
	r := newRelease(t)
	const crd = "crd/widgets.$NS.test"
	const description = ".spec.versions[0].schema.openAPIV3Schema.description"
	r.put("chart/crds/widget.yaml", widgetCRD)
	r.templates(`{apiVersion: v1, kind: ConfigMap, metadata: {name: "{{ .Release.Name }}"}, data: {served: '{{ .Capabilities.APIVersions.Has "$NS.test/v1/Widget" }}'}}`,
		`{apiVersion: $NS.test/v1, kind: Widget, metadata: {name: "{{ .Release.Name }}", annotations: {helm.sh/hook: pre-install}}}`)
	r.run(applyChart)
	r.holds("configmap/rel", ".data.served", "true")
	r.run(applyChart, "no changes")
	r.run("berth apply chart --name second", "belong to another App")
	r.put("chart/crds/widget.yaml", strings.Replace(widgetCRD, "first", "second", 1))
	r.run(applyChart)
	r.holds(crd, description, "second")
	r.run("kubectl delete widgets.$NS.test rel second")
	r.run(deleteApp)
	r.holds(crd, ".metadata.deletionTimestamp", "")
}
