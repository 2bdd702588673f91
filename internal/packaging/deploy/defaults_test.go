package deploy_test

import (
	"slices"
	"strings"
	"testing"
)

func deploymentWith(spec, pod, container string) string {
	return workload("Deployment", spec, pod, container)
}

func serviceWith(spec string) string { return object("v1", "Service", "spec: {"+spec+"}") }

func policyWith(rules string) string {
	return object("networking.k8s.io/v1", "NetworkPolicy", "spec: {"+fields("podSelector: {}", rules)+"}")
}

func autoscalerWith(spec string) string {
	target := "maxReplicas: 5, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}"
	return object("autoscaling/v2", "HorizontalPodAutoscaler", "spec: {"+fields(target, spec)+"}")
}

func cronJobWith(pod, image string) string {
	template := "template: {spec: {" + fields("restartPolicy: Never, containers: [{name: main, image: '"+image+"'}]", pod) + "}}"
	return object("batch/v1", "CronJob", "spec: {schedule: '@daily', jobTemplate: {spec: {"+template+"}}}")
}

func TestAnUpgradeGivesWhatAnInstallWould(t *testing.T) {
	t.Parallel()
	limits := func(limit string) string {
		return object("v1", "LimitRange", "spec: {limits: [{type: Container, "+limit+"}]}")
	}
	// Each series is applied forwards and then backwards.
	for name, series := range map[string][]string{
		"Deployment strategy": {deploymentWith("", "", ""), deploymentWith("strategy: {type: Recreate}", "", ""), deploymentWith("strategy: {}", "", ""),
			deploymentWith("strategy: {type: Recreate, rollingUpdate: null}", "", ""), deploymentWith("strategy: {rollingUpdate: {maxSurge: 2}}", "", "")},
		"StatefulSet strategy": {workload("StatefulSet", "", "", ""), workload("StatefulSet", "updateStrategy: {type: OnDelete}", "", ""),
			workload("StatefulSet", "updateStrategy: {type: RollingUpdate}", "", ""), workload("StatefulSet", "updateStrategy: {rollingUpdate: {partition: 1}}", "", "")},
		"DaemonSet strategy": {workload("DaemonSet", "", "", ""), workload("DaemonSet", "updateStrategy: {type: OnDelete}", "", "")},
		"pull policy":        {deploymentWith("", "", ""), deploymentWith("", "", "image: web"), deploymentWith("", "", "imagePullPolicy: Never")},
		"account":            {deploymentWith("", "serviceAccountName: a", ""), deploymentWith("", "", ""), deploymentWith("", "serviceAccount: b", "")},
		"CronJob":            {cronJobWith("serviceAccountName: a", "web:1"), cronJobWith("", "web:latest")},
		"probe": {deploymentWith("", "", "livenessProbe: {httpGet: {port: 80}}"), deploymentWith("", "", "livenessProbe: {exec: {command: [ok]}}"),
			deploymentWith("", "", "livenessProbe: {grpc: {port: 80}}"), deploymentWith("", "", "")},
		"volume": {deploymentWith("", "volumes: [{name: v}]", ""), deploymentWith("", "volumes: [{name: v, configMap: {name: c}}]", ""),
			deploymentWith("", "volumes: [{name: v, emptyDir: {medium: Memory}}]", ""), deploymentWith("", "volumes: [{name: v, emptyDir: {}}]", "")},
		"variable": {deploymentWith("", "", "env: [{name: A, value: a}]"), deploymentWith("", "", "env: [{name: A, valueFrom: {fieldRef: {fieldPath: metadata.name}}}]"),
			deploymentWith("", "", "env: [{name: A, value: null}]"), deploymentWith("", "", "env: []")},
		"emptied map": {deploymentWith("", "", "securityContext: {runAsUser: 1}"), deploymentWith("", "", "securityContext: {}")},
		"host port":   {deploymentWith("", "hostNetwork: true", "ports: [{containerPort: 80}]"), deploymentWith("", "", "ports: [{containerPort: 80}]")},
		"Service type": {serviceWith("type: LoadBalancer, externalTrafficPolicy: Local, ports: [{port: 80}]"), serviceWith("type: NodePort, ports: [{port: 80}]"),
			serviceWith("ports: [{port: 80}]"), serviceWith("type: ExternalName, externalName: example.com")},
		"Service ports": {serviceWith("ports: [{name: a, port: 53, protocol: UDP}]"), serviceWith("ports: [{name: a, port: 53, protocol: UDP}, {name: b, port: 53, targetPort: 54}]"),
			serviceWith("ports: [{name: b, port: 53}]"), serviceWith("sessionAffinity: ClientIP, ports: [{name: b, port: 55, nodePort: null}]")},
		"policy types": {policyWith("egress: [{}]"), policyWith("ingress: [{}]"), policyWith("policyTypes: [Egress]")},
		"autoscaler": {autoscalerWith(""), autoscalerWith("behavior: {scaleDown: {stabilizationWindowSeconds: 60}}"),
			autoscalerWith("metrics: [{type: Resource, resource: {name: memory, target: {type: Utilization, averageUtilization: 50}}}]")},
		"requests from limits": {limits("max: {cpu: 2}"), limits("max: {cpu: 1}"), limits("default: {memory: 1Gi}")},
		"controller's selector": {
			object("v1", "ReplicationController", "spec: {template: {metadata: {labels: {v: a}}, spec: {containers: [{name: main, image: web}]}}}"),
			object("v1", "ReplicationController", "spec: {template: {metadata: {labels: {v: b}}, spec: {containers: [{name: main, image: web}]}}}")},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			back := slices.Clone(series[:len(series)-1])
			slices.Reverse(back)
			for _, doc := range slices.Concat(series, back) {
				f.deployAsShown(doc)
				f.wantFresh(doc)
			}
		})
	}
}

func TestWhatTheServerAllocatedOrHoldsImmutableStays(t *testing.T) {
	f := newFixture(t)
	docs := func(version string) []string {
		name := "web, labels: {version: " + version + "}"
		return []string{
			job(name, "web:1"),
			"{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: " + name + "}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}",
			"{apiVersion: v1, kind: Pod, metadata: {name: " + name + "}, spec: {serviceAccountName: web, containers: [{name: main, image: 'web:1', resources: {limits: {cpu: 1}}}]}}",
			account("web"),
			serviceWith("type: LoadBalancer, externalTrafficPolicy: Local, ports: [{port: 80, name: " + version + "}]"),
		}
	}
	state := func() (all string) {
		for _, doc := range docs("a") {
			all += printed(f.live(doc), "spec.ports.*.name")
		}
		return all
	}
	f.apply(docs("a")...)
	before := state()
	f.deployAsShown(docs("b")...)
	if after := state(); after != before {
		t.Errorf("the objects changed from\n%s\nto\n%s", before, after)
	}
	f.wantText(f.field("PersistentVolumeClaim/web", "metadata.finalizers"), "pvc-protection")
}

func TestWhatOthersOwnOutlivesAnUpgradeThatMendsDefaults(t *testing.T) {
	f := newFixture(t)
	f.apply(deploymentWith("", "serviceAccountName: a", "env: [{name: B, value: b}]"))
	f.edit("Deployment/web", "spec: {replicas: 5}", "scale")
	f.mustPatchAs("injector", deploymentWith("", "", ""), `[{op: add, path: /spec/template/spec/containers/0/env/0, value: {name: A, value: a}},
  {op: add, path: /spec/template/spec/containers/-, value: {name: proxy, image: proxy}}, {op: add, path: /metadata/annotations, value: {theirs: x}}]`)
	f.deployAsShown(deploymentWith("strategy: {type: Recreate}", "", "env: [{name: B, value: c}]"))
	want := deploymentWith("replicas: 5, strategy: {type: Recreate}", "", "env: [{name: A, value: a}, {name: B, value: c}]}, {name: proxy, image: proxy")
	f.wantFresh(strings.Replace(want, "{name: main, ", `{name: main, image: "web:1", `, 1))
	f.wantField("Deployment/web", "metadata.annotations", "map[theirs:x]")
}

func TestTheRequestsThatAnUpdateCosts(t *testing.T) {
	f := newFixture(t)
	docs := func(version string) []string {
		return []string{configMap("c", "k: "+version), secret("s", "k: "+version), deploymentWith("", "", "image: 'web:"+version+"'")}
	}
	wantRequests := func(want ...string) {
		t.Helper()
		got := slices.DeleteFunc(f.requests(), func(request string) bool {
			return strings.HasPrefix(request, "GET") || strings.Contains(request, "berth") || request == "POST configmaps"
		})
		slices.Sort(got)
		if !slices.Equal(got, want) {
			t.Errorf("the requests were\n%q, want\n%q", got, want)
		}
	}
	f.apply(docs("a")...)
	wantRequests("PATCH configmaps/c", "PATCH deployments/web", "PATCH secrets/s")
	f.apply(docs("b")...)
	wantRequests("DRY PATCH deployments/web", "PATCH configmaps/c", "PATCH deployments/web", "PATCH secrets/s")
	plan := f.diff(docs("c")...)
	f.requests()
	f.keep(f.Apply(f.ctx, plan))
	wantRequests("PATCH configmaps/c", "PATCH deployments/web", "PATCH secrets/s")

	f.apply(deploymentWith("strategy: {type: Recreate}", "", ""), configMap("c", "k: c"), secret("s", "k: c"))
	wantRequests("DRY PATCH deployments/web", "DRY PATCH deployments/web", "DRY POST deployments", "PATCH deployments/web", "PATCH deployments/web")
	earlierTools["Helm 3"].install(f, serviceWith("ports: [{port: 80}]"))
	f.neighbour("other").apply(serviceWith("ports: [{port: 80}]"))
	wantRequests("DRY PATCH services/web", "DRY PATCH services/web", "PATCH services/web", "PATCH services/web")
}

func TestAnOldDefaultWaitsForAChangeOfTheRender(t *testing.T) {
	f := newFixture(t)
	doc := strings.Replace(deploymentWith("", "", "image: web"), "{name: web}", "{name: web, labels: {a: b}}", 1)
	// A plain apply, as the first release made, leaves the pull policy of the earlier tag.
	f.applyAs("berth", deploymentWith("", "", ""))
	f.applyAs("berth", doc)
	f.deployAsShown(doc)
	f.edit("Deployment/web", "metadata: {labels: {a: edited}}")
	f.deployAsShown(doc)
	f.wantField("Deployment/web", "metadata.generation", "2")

	doc = deploymentWith("", "", "image: web, args: [new]")
	f.deployAsShown(doc)
	f.wantFresh(doc)
}
