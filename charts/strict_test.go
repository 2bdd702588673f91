package charts

import (
	"fmt"
	"testing"
)

func TestAScheduleLosesItsOwnQuotes(t *testing.T) {
	c := newChart(t, `schedules: ["*/5 * * * *", "'*/5 * * * *'", '"*/5 * * * *"']`,
		`{{ range $i, $text := .Values.schedules }}
---
{{ include "ph.cronjob.render" (dict "name" (print "sweep-" $i) "schedule" $text) }}{{ end }}`)
	objects := c.render(t)
	expect(t, 3, len(objects))
	for _, object := range objects {
		expect(t, "*/5 * * * *", decode[string](t, object, "spec", "schedule"))
	}
}

func TestStrictSlotsCannotShareAWorkloadsSelector(t *testing.T) {
	withKind := func(kind string) chart {
		return newChart(t, "{ph: {strict: true}, app: hunter2, slots: {canary: {}}}", fmt.Sprintf(`{{ define "web" }}
name: {{ .Values.Slot.Slug }}
namespace: {{ .Values.Slot.namespace }}
selector: {app: {{ .Values.Slot.app }}}
{{ if eq %[1]q "service" }}ports: [{service: 80}]{{ end }}
{{ end }}{{ include "ph.%[1]s_multi_slot.render" (list "web" .) }}`, kind))
	}
	const want = `slot "canary": the slot "default" already has this selector`
	c := withKind("deployment")
	expectFailure(t, c, want)
	expectFailure(t, c, want, "--namespace=shop", "--set=slots.canary.namespace=shop")
	expectFailure(t, withKind("daemonset"), want)
	for _, setting := range []string{"slots.canary.app=other", "slots.canary.namespace=other", "ph.strict=false"} {
		expect(t, 2, len(c.render(t, "--set="+setting)))
	}
	expect(t, 2, len(withKind("service").render(t)))
}

func TestTheStrictTemplateReachesEveryRender(t *testing.T) {
	const block = `{{ define "a" }}{name: a, typo: 1}{{ end }}`
	for _, call := range []string{`"ph.sa.render" (include "a" . | fromYaml)`, `"ph.sa_multi_slot.render" (list "a" .)`} {
		c := newChart(t, "", block+"{{ include "+call+" }}")
		expect(t, 1, len(c.render(t)))
		c.write(t, "templates/_strict.tpl", `{{ define "ph.strict" }}true{{ end }}`)
		expectFailure(t, c, "unknown key typo")
	}
}

func TestPhRenderIsNotTakenOverByALibraryWithTheSameNames(t *testing.T) {
	c := newChart(t, "", `{{ define "a" }}name: ours{{ end }}{{ include "ph.render" (list "a" . "ph.sa.render") }}`)
	c.write(t, "charts/old/Chart.yaml", "{apiVersion: v2, name: old, version: 1.0.0, type: library}")
	c.write(t, "charts/old/templates/_sa.tpl", `{{ define "ph.sa.render" }}{kind: ServiceAccount, metadata: {name: theirs}}{{ end }}`)
	expect(t, []string{"ours"}, names(c.render(t)))
}
