package health

import (
	"fmt"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// judges are for the kinds that kstatus does not know, or judges otherwise than a deploy needs.
var judges = map[string]func(*unstructured.Unstructured) Verdict{
	"App.kappctrl.k14s.io":                   reconciled.judge,
	"PackageInstall.packaging.carvel.dev":    reconciled.judge,
	"PackageRepository.packaging.carvel.dev": reconciled.judge,
	"APIService.apiregistration.k8s.io":      available.judge,

	"Job.batch":             judgeJob,
	"Pod":                   judgePod,
	"Service":               judgeService,
	"Deployment.apps":       judgeDeployment,
	"PersistentVolumeClaim": judgeClaim,
}

var (
	reconciled = Rule{SupportsObservedGeneration: true, ConditionMatchers: []Condition{
		{Type: "ReconcileFailed", Status: "True", Failure: true},
		{Type: "ReconcileSucceeded", Status: "True", Success: true},
	}}
	available = Rule{ConditionMatchers: []Condition{
		{Type: "Available", Status: "True", Success: true},
	}}
	completed = Rule{ConditionMatchers: []Condition{
		{Type: "Failed", Status: "True", Failure: true},
		{Type: "Complete", Status: "True", Success: true},
	}}
)

// judgeJob waits for the end. kstatus is content once a Job starts, but what follows a migration must not be.
func judgeJob(job *unstructured.Unstructured) Verdict {
	if suspended, _, _ := unstructured.NestedBool(job.Object, "spec", "suspend"); suspended {
		return Verdict{State: Ready}
	}
	return completed.judge(job)
}

func judgePod(pod *unstructured.Unstructured) Verdict {
	if phase(pod) == "Failed" {
		return Verdict{State: Failed, Message: "the Pod failed"}
	}
	return byKstatus(pod)
}

func judgeService(service *unstructured.Unstructured) Verdict {
	serviceType, _, _ := unstructured.NestedString(service.Object, "spec", "type")
	addresses, _, _ := unstructured.NestedSlice(service.Object, "status", "loadBalancer", "ingress")
	if serviceType == "LoadBalancer" && len(addresses) == 0 {
		return Verdict{State: Progressing, Message: "waiting for the load balancer's address"}
	}
	return byKstatus(service)
}

// judgeDeployment asks of a paused one only that the pods which it has are available. It will not roll out.
func judgeDeployment(deployment *unstructured.Unstructured) Verdict {
	if paused, _, _ := unstructured.NestedBool(deployment.Object, "spec", "paused"); !paused {
		return byKstatus(deployment)
	}
	if observed, found := observedGeneration(statusOf(deployment)); found && observed != deployment.GetGeneration() {
		return notObserved(deployment)
	}
	if unavailable, _, _ := unstructured.NestedInt64(deployment.Object, "status", "unavailableReplicas"); unavailable > 0 {
		return Verdict{State: Progressing, Message: fmt.Sprintf("is paused; unavailable replicas: %d", unavailable)}
	}
	return Verdict{State: Ready}
}

func judgeClaim(claim *unstructured.Unstructured) Verdict {
	verdict := byKstatus(claim)
	if phase(claim) == "Pending" {
		verdict.StorageClass, _, _ = unstructured.NestedString(claim.Object, "spec", "storageClassName")
	}
	return verdict
}

func finished(object *unstructured.Unstructured) bool {
	switch kindOf(object) {
	case "Pod":
		return phase(object) == "Succeeded" || phase(object) == "Failed"
	case "Job.batch":
		conditions := conditionsOf(object)
		return conditions["Complete"].status == "True" || conditions["Failed"].status == "True"
	}
	return false
}

func phase(object *unstructured.Unstructured) string {
	phase, _, _ := unstructured.NestedString(object.Object, "status", "phase")
	return phase
}
