package deploy_test

import (
	"fmt"
	"strings"
)

// These build manifests. A name may be followed by more metadata: "web, labels: {a: b}".

func configMap(name, data string) string {
	return fmt.Sprintf("{apiVersion: v1, kind: ConfigMap, metadata: {name: %s}, data: {%s}}", name, data)
}

func secret(name, data string) string {
	return fmt.Sprintf("{apiVersion: v1, kind: Secret, metadata: {name: %s}, stringData: {%s}}", name, data)
}

func account(name string) string {
	return fmt.Sprintf("{apiVersion: v1, kind: ServiceAccount, metadata: {name: %s}}", name)
}

func service(name string) string {
	return fmt.Sprintf("{apiVersion: v1, kind: Service, metadata: {name: %s}, spec: {selector: {app: web}, ports: [{port: 80}]}}", name)
}

// deployment's container may be given more fields.
func deployment(name, container string) string {
	return fmt.Sprintf(`{apiVersion: apps/v1, kind: Deployment, metadata: {name: %s}, spec: {replicas: 1, selector: {matchLabels: {app: web}},
  template: {metadata: {labels: {app: web}}, spec: {containers: [{name: main, image: "web:1", %s}]}}}}`, name, container)
}

func job(name, image string) string {
	return fmt.Sprintf(`{apiVersion: batch/v1, kind: Job, metadata: {name: %s},
  spec: {template: {spec: {restartPolicy: Never, containers: [{name: main, image: %q}]}}}}`, name, image)
}

const widgetCRD = `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: widgets.NS.example.com},
  spec: {group: NS.example.com, scope: Namespaced, names: {kind: Widget, plural: widgets},
    versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}]}}`

func widget(name string) string {
	return fmt.Sprintf("{apiVersion: NS.example.com/v1, kind: Widget, metadata: {name: %s}, spec: {size: 1}}", name)
}

func kappConfig(fields string) string {
	return "{apiVersion: kapp.k14s.io/v1alpha1, kind: Config, " + fields + "}"
}

// annotated adds kapp annotations, each written "key: value", to a name.
func annotated(name string, annotations ...string) string {
	return name + ", annotations: {kapp.k14s.io/" + strings.Join(annotations, ", kapp.k14s.io/") + "}"
}

func (f *fixture) makeAvailable(deployment string) {
	f.edit(deployment, `status: {observedGeneration: `+f.field(deployment, "metadata.generation")+`,
  replicas: 1, updatedReplicas: 1, readyReplicas: 1, availableReplicas: 1,
  conditions: [{type: Available, status: "True"}, {type: Progressing, status: "True", reason: NewReplicaSetAvailable}]}`, "status")
}

func (f *fixture) complete(job string) {
	f.edit(job, `status: {succeeded: 1, startTime: "2020-01-01T00:00:00Z", completionTime: "2020-01-01T00:01:00Z",
  conditions: [{type: SuccessCriteriaMet, status: "True"}, {type: Complete, status: "True"}]}`, "status")
}

func (f *fixture) fail(job string) {
	f.edit(job, `status: {failed: 1, startTime: "2020-01-01T00:00:00Z",
  conditions: [{type: FailureTarget, status: "True"}, {type: Failed, status: "True", message: too many retries}]}`, "status")
}
