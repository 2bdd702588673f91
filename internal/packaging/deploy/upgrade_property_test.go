package deploy_test

import (
	"fmt"
	"strings"
	"testing"

	"berth.dev/berth/internal/testbed/random"
)

// variant is one way to render a part of an object, with the hand edits that may be made to it.
type variant struct {
	text  string
	edits []string
}

// pick chooses a variant of each part, and gathers their edits.
func pick(s random.Source, edits *[]string, parts ...[]variant) string {
	var chosen []string
	for _, part := range parts {
		v := random.Pick(s, part...)
		chosen = append(chosen, v.text)
		*edits = append(*edits, v.edits...)
	}
	return fields(chosen...)
}

func v(text string, edits ...string) variant { return variant{text, edits} }

var containerParts = [][]variant{
	{v("image: 'web:1'", replaceAt(mainContainer+"/image", "edited")), v("image: web"), v("image: 'web:latest'"), v("image: 'web:2', imagePullPolicy: Always")},
	{v(""), v("env: null"), v("env: [{name: A, value: a}, {name: B, value: b}]", replaceAt(mainContainer+"/env/0", "{name: A, valueFrom: {fieldRef: {fieldPath: metadata.name}}}")),
		v("env: [{name: B}, {name: A, valueFrom: {secretKeyRef: {name: s, key: k}}}]", replaceAt(mainContainer+"/env", "[]"))},
	{v(""), v("ports: [{containerPort: 80, name: http}]", replaceAt(mainContainer+"/ports/0/containerPort", "90")),
		v("ports: [{containerPort: 80, protocol: UDP}, {containerPort: 80}]")},
	{v(""), v("readinessProbe: {httpGet: {port: 80}}", replaceAt(mainContainer+"/readinessProbe", "{exec: {command: [ok]}}")),
		v("readinessProbe: {tcpSocket: {port: 80}, periodSeconds: 3}", replaceAt(mainContainer+"/readinessProbe/periodSeconds", "4"))},
	{v(""), v("resources: {}"), v("resources: {limits: {cpu: 1}}", replaceAt(mainContainer+"/resources/limits/cpu", "2")), v("resources: {requests: {memory: 1Gi}}")},
	{v(""), v("securityContext: {}"), v("securityContext: {runAsUser: 1}"), v("args: [a, b]", replaceAt(mainContainer+"/args", "[a, b, c]"))},
}

var podParts = [][]variant{
	{v(""), v("serviceAccountName: a", "spec: {template: {spec: {serviceAccountName: edited}}}"), v("serviceAccountName: b")},
	{v(""), v("volumes: [{name: v}]"), v("volumes: [{name: v, emptyDir: {}}, {name: w, hostPath: {path: /w}}]"),
		v("volumes: [{name: v, secret: {secretName: s}}]", replaceAt("/spec/template/spec/volumes/0", "{name: v, configMap: {name: c}}"))},
	{v(""), v("hostNetwork: true"), v("nodeSelector: {a: a, b: b}", "spec: {template: {spec: {nodeSelector: {c: c}}}}"), v("nodeSelector: {a: a}")},
}

var strategies = map[string][]variant{
	"Deployment": {v(""), v("strategy: {}"), v("strategy: {type: Recreate}"), v("replicas: 2, strategy: {rollingUpdate: {maxSurge: 1}}", "spec: {replicas: 3}")},
	"StatefulSet": {v(""), v("updateStrategy: {type: OnDelete}"), v("updateStrategy: {type: RollingUpdate}"),
		v("persistentVolumeClaimRetentionPolicy: {whenScaled: Delete}")},
	"DaemonSet": {v(""), v("updateStrategy: {type: OnDelete}"), v("updateStrategy: {rollingUpdate: {maxUnavailable: 2}}")},
}

var otherKinds = map[string]struct {
	apiVersion string
	parts      [][]variant
}{
	"Service": {"v1", [][]variant{
		{v(""), v("type: NodePort"), v("type: LoadBalancer"), v("type: LoadBalancer, externalTrafficPolicy: Local"), v("sessionAffinity: ClientIP")},
		{v("ports: [{port: 80}]"), v("ports: [{name: a, port: 80, targetPort: http}]", replaceAt("/spec/ports/0/port", "90")),
			v("ports: [{name: b, port: 81}, {name: a, port: 80}]", replaceAt("/spec/ports/1/protocol", "UDP"), replaceAt("/spec/ports/0/name", "c"))},
		{v(""), v("selector: {a: a}", "spec: {selector: {b: b}}"), v("selector: {a: a, b: b}")},
	}},
	"NetworkPolicy": {"networking.k8s.io/v1", [][]variant{
		{v("podSelector: {}"), v("podSelector: {matchLabels: {a: a}}", replaceAt("/spec/podSelector", "{}"))},
		{v(""), v("ingress: [{ports: [{port: 80}]}]", "[{op: add, path: /spec/ingress/-, value: {}}]")},
		{v(""), v("egress: []"), v("egress: [{}]", "spec: {egress: null}"), v("policyTypes: [Egress]")},
	}},
	"Ingress": {"networking.k8s.io/v1", [][]variant{
		{v("defaultBackend: {service: {name: a, port: {number: 80}}}", replaceAt("/spec/defaultBackend/service/port", "{name: http}")),
			v("defaultBackend: {service: {name: a, port: {name: http}}}"), v("defaultBackend: {resource: {kind: Bucket, name: a}}")},
		{v(""), v("tls: [{hosts: [a.example.com]}]", "spec: {tls: null}")},
	}},
	"PodDisruptionBudget": {"policy/v1", [][]variant{
		{v("minAvailable: 1", "spec: {minAvailable: null, maxUnavailable: 2}"), v("maxUnavailable: 1, minAvailable: null")},
		{v(""), v("selector: {}"), v("selector: {matchLabels: {a: a}}")},
	}},
}

// randomRender returns an object of a kind, and the edits that may be made to it. Each changes only what is rendered.
func randomRender(s random.Source, kind string) (doc string, edits []string) {
	if other, found := otherKinds[kind]; found {
		doc = object(other.apiVersion, kind, "spec: {"+pick(s, &edits, other.parts...)+"}")
		return doc, edits
	}
	doc = workload(kind, pick(s, &edits, strategies[kind]), pick(s, &edits, podParts...), pick(s, &edits, containerParts...))
	return doc, edits
}

func TestAnyUpgradeEqualsAnInstall(t *testing.T) {
	t.Parallel()
	tools := []string{"", "", "kubectl apply", "Helm 3", "Helm 4"}
	for _, kind := range []string{"Deployment", "StatefulSet", "DaemonSet", "Service", "NetworkPolicy", "Ingress", "PodDisruptionBudget"} {
		t.Run(kind, func(t *testing.T) {
			f := newFixture(t)
			series := 0
			random.Each(t, propertySeeds, func(s random.Source) {
				series++
				name := fmt.Sprintf("web%d", series)
				app := f.neighbour(name)
				render := func() (string, []string) {
					doc, edits := randomRender(s, kind)
					return strings.Replace(doc, "{name: web}", "{name: "+name+"}", 1), edits
				}
				doc, edits := render()
				if tool := random.Pick(s, tools...); tool != "" {
					earlierTools[tool].install(app, doc)
				}
				app.deployAsShown(doc)
				for range 4 {
					if len(edits) > 0 && s.IntN(2) == 0 {
						app.mustPatchAs("kubectl-edit", doc, random.Pick(s, edits...))
						app.deployAsShown(doc)
					} else {
						doc, edits = render()
						app.deployAsShown(doc)
					}
					app.wantFresh(doc)
				}
				// An edit of a field that then leaves the render is its author's to keep, but must not stop the upgrade.
				if len(edits) > 0 {
					app.mustPatchAs("kubectl-edit", doc, random.Pick(s, edits...))
					doc, _ = render()
					app.deployAsShown(doc)
				}
			})
		})
	}
}

const propertySeeds = 3
