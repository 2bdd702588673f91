package bench

import (
	"fmt"
	"strings"
	"testing"
	"time"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	"berth.dev/berth/internal/controller/controllertest"
)

// BenchmarkControllerSlots changes one slot of many, ten times. For each change
// it reports the steps that ran, of which a slot has two, and the objects
// that were written in that slot and in others.
func BenchmarkControllerSlots(b *testing.B) {
	const changes = 10
	for _, n := range []int{20, 200} {
		b.Run(fmt.Sprintf("slots=%d", n), func(b *testing.B) {
			r := newControllerRig(b)
			r.phase("install", n, func() {
				controllertest.Apply(b, r.admin, "", string(workload(0))+appOfSlots(n))
				r.awaitApps(1, 1)
			})
			recorded := r.cluster.Record(b)
			steps := r.controller.Metric(b, "berth_render_steps_total")
			r.phase("change", changes, func() { b.ReportMetric(r.latency(changes, 500*time.Millisecond, r.editSlot), "change-ms") })
			b.ReportMetric((r.controller.Metric(b, "berth_render_steps_total")-steps)/changes, "change-steps")

			var own, others float64
			for _, request := range recorded() {
				switch ref := request.ObjectRef; {
				case request.User.Username != controllertest.User || !request.Writes():
				case ref.Resource == "events" || ref.Subresource == "status" || strings.HasPrefix(ref.Name, "slots.berth"):
				case strings.HasPrefix(ref.Name, workloadAppName(1)+"-"):
					own++
				default:
					others++
				}
			}
			b.ReportMetric(own/changes, "own-objects-written")
			b.ReportMetric(others/changes, "other-objects-written")
		})
	}
}

// slotOfWorkload makes the five objects of the workload's i-th App.
func slotOfWorkload(i int, greeting string) string {
	return fmt.Sprintf(`"s%d": {"values": [{"inline": {"name": %q, "greeting": %q}}]}`, i, workloadAppName(i), greeting)
}

func (r *controllerRig) editSlot(round int) string {
	greeting := fmt.Sprint("hello-", round)
	r.patch(&kappctrl.App{ObjectMeta: inWorkload("slots")}, `{"spec": {"slots": {`+slotOfWorkload(1, greeting)+`}}}`)
	return greeting
}

func appOfSlots(n int) string {
	var slots []string
	for i := 1; i <= n; i++ {
		slots = append(slots, slotOfWorkload(i, "hello"))
	}
	return fmt.Sprintf(`---
apiVersion: kappctrl.k14s.io/v1alpha1
kind: App
metadata: {name: slots, namespace: %s}
spec:
  serviceAccountName: deployer
  syncPeriod: 1h
  slots: {%s}
  fetch:
  - inline:
      paths:
        database.yaml: "{apiVersion: v1, kind: ConfigMap, metadata: {name: database}}"
        base/Chart.yaml: "{apiVersion: v2, name: small, version: 0.1.0}"
        base/values.yaml: "{name: production, greeting: hello}"
        base/templates/all.yaml: %q
  template:
  - ytt: {paths: [database.yaml]}
  - {perSlot: true, helmTemplate: {path: base}}
  - {perSlot: true, ytt: {paths: ["-"]}}
`, workloadNamespace, strings.Join(slots, ", "), workloadChart)
}
