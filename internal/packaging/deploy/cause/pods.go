package cause

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// worstPod explains one of a workload's pods. It prefers a pod whose own status
// names a fault, and spends requests on one pod at most.
func (f *finder) worstPod(ctx context.Context, pods []*unstructured.Unstructured) []Link {
	// Newest first: a Job's last attempt says the most.
	slices.SortStableFunc(pods, func(a, b *unstructured.Unstructured) int { return byAge(b, a) })
	var suspect *unstructured.Unstructured
	for _, object := range pods {
		pod := as[corev1.Pod](object)
		if isHealthy(pod) {
			continue
		}
		// An evicted pod stays around long after its replacement has started, so it counts for the least.
		if pod.Status.Reason == "" && statusFault(object, pod) != nil {
			return f.pod(ctx, object)
		}
		suspect = cmp.Or(suspect, object)
	}
	if suspect == nil {
		return nil
	}
	return f.pod(ctx, suspect)
}

// pod explains a pod by its status, its claims or its events.
func (f *finder) pod(ctx context.Context, object *unstructured.Unstructured) []Link {
	pod := as[corev1.Pod](object)
	if isHealthy(pod) {
		return nil
	}
	path := statusFault(object, pod)
	if pod.Spec.NodeName == "" {
		if deeper := f.claimsOf(ctx, pod, path != nil); deeper != nil {
			if path == nil {
				return through(object, deeper)
			}
			return append(path, deeper...)
		}
	}
	if path != nil {
		return path
	}
	// A volume that will not mount and a probe that fails show only in events.
	return f.warning(ctx, object)
}

func isHealthy(pod corev1.Pod) bool {
	return pod.Status.Phase == corev1.PodSucceeded || podCondition(pod, corev1.PodReady).Status == corev1.ConditionTrue
}

// statusFault returns what the pod's own status says is wrong, or nil.
func statusFault(object *unstructured.Unstructured, pod corev1.Pod) []Link {
	// The kubelet sets this reason when it ends the whole pod, as by an eviction.
	if pod.Status.Reason != "" {
		return fault(object, pod.Status.Reason, pod.Status.Message)
	}
	scheduled := podCondition(pod, corev1.PodScheduled)
	if scheduled.Status == corev1.ConditionFalse {
		return fault(object, cmp.Or(scheduled.Reason, corev1.PodReasonUnschedulable), scheduled.Message)
	}
	for _, container := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
		link := linkTo(object)
		if describeContainer(&link, container) {
			return []Link{link}
		}
	}
	return nil
}

// describeContainer fills in link, and reports whether the container is at fault.
func describeContainer(link *Link, container corev1.ContainerStatus) bool {
	link.Container = container.Name
	waiting := container.State.Waiting
	ended := container.State.Terminated
	previous := container.LastTerminationState.Terminated
	starting := waiting != nil && slices.Contains([]string{"", "ContainerCreating", "PodInitializing"}, waiting.Reason)

	switch {
	case container.Ready || starting:
		return false
	case waiting != nil && waiting.Reason == "CrashLoopBackOff" && previous != nil:
		link.Reason = waiting.Reason
		link.Message = describeExit(container.Name, previous)
		link.Crashed = true
	case waiting != nil:
		link.Reason = waiting.Reason
		link.Message = "container " + container.Name + ": " + cmp.Or(waiting.Message, "cannot start the image "+container.Image)
		link.Crashed = waiting.Reason == "CrashLoopBackOff"
	case ended != nil && ended.ExitCode != 0:
		link.Reason = cmp.Or(ended.Reason, "Error")
		link.Message = describeExit(container.Name, ended)
		link.Crashed = true
	case ended == nil && previous != nil && previous.ExitCode != 0:
		// Between two crashes a container runs for a moment. The cause must not vanish each time.
		link.Reason = "Restarted"
		link.Message = describeExit(container.Name, previous)
		link.Crashed = true
	default:
		return false
	}
	return true
}

// describeExit leaves out a message that the container wrote itself. That may
// be the end of its log, which can hold anything, and takes another right to read.
func describeExit(container string, exit *corev1.ContainerStateTerminated) string {
	text := fmt.Sprintf("container %s exited with code %d", container, exit.ExitCode)
	switch exit.Reason {
	case "", "Error":
		return text
	case "OOMKilled":
		return text + " (OOMKilled: it ran out of memory)"
	case "StartError", "ContainerCannotRun":
		// The container never ran, so this message is the runtime's.
		return text + " (" + exit.Reason + ": " + exit.Message + ")"
	}
	return text + " (" + exit.Reason + ")"
}

func podCondition(pod corev1.Pod, conditionType corev1.PodConditionType) corev1.PodCondition {
	for _, condition := range pod.Status.Conditions {
		if condition.Type == conditionType {
			return condition
		}
	}
	return corev1.PodCondition{}
}
