package hooks

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"berth.dev/berth/internal/packaging/cluster/kube"
)

const (
	// errorLogLines go into an error, which is stored, and testLogLines to a person's terminal.
	errorLogLines = 10
	testLogLines  = 1000
	// quotedLineRunes bounds each line in an error.
	quotedLineRunes = 200
	// logsTimeout keeps a node that does not answer from holding a worker for long.
	logsTimeout = 5 * time.Second
)

// logs returns the last lines that a Pod, or a Job's newest pod, printed. They are masked.
func (r *Runner) logs(ctx context.Context, live *unstructured.Unstructured, lines int) string {
	ctx, cancel := context.WithTimeout(ctx, logsTimeout)
	defer cancel()
	text, err := r.readLogs(ctx, live, lines)
	if err != nil {
		text += "(the logs cannot be read: " + err.Error() + ")"
	}
	return strings.TrimRight(strings.Map(printable, r.Hide(text)), "\n")
}

func (r *Runner) readLogs(ctx context.Context, live *unstructured.Unstructured, lines int) (string, error) {
	object, err := r.podOf(ctx, live)
	if object == nil {
		return "", err
	}
	var pod corev1.Pod
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &pod); err != nil {
		return "", err
	}
	var all strings.Builder
	for _, container := range tellingContainers(pod) {
		text, err := r.Client.Logs(ctx, kube.RefOf(object), container, lines)
		if err != nil {
			return all.String(), err
		}
		all.WriteString(text)
	}
	return all.String(), nil
}

// podOf returns nil for an object that has no pod.
func (r *Runner) podOf(ctx context.Context, live *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	kind := kube.RefOf(live).GroupKind()
	if kind == podKind {
		return live, nil
	}
	if kind != jobKind {
		return nil, nil
	}
	resource, err := r.Client.AnyVersion(ctx, podKind)
	if err != nil {
		return nil, err
	}
	pods, err := r.Client.List(ctx, resource, live.GetNamespace(), batchv1.ControllerUidLabel+"="+string(live.GetUID()))
	if len(pods) == 0 {
		return nil, err
	}
	newest := slices.MaxFunc(pods, func(a, b unstructured.Unstructured) int {
		return a.GetCreationTimestamp().Compare(b.GetCreationTimestamp().Time)
	})
	return &newest, nil
}

// tellingContainers returns the container that failed, or else all but the init containers.
func tellingContainers(pod corev1.Pod) []string {
	for _, status := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
		if ended := status.State.Terminated; ended != nil && ended.ExitCode != 0 {
			return []string{status.Name}
		}
	}
	var names []string
	for _, container := range pod.Spec.Containers {
		names = append(names, container.Name)
	}
	return names
}

// printable drops the characters by which a log could steer a terminal.
func printable(c rune) rune {
	if unicode.IsControl(c) && c != '\n' && c != '\t' {
		return -1
	}
	return c
}

// quoteLogs sets logs off within an error. They are cut only after masking, so that no half of a secret is left.
func quoteLogs(logs string) string {
	lines := strings.Split(logs, "\n")
	lines = lines[max(0, len(lines)-errorLogLines):]
	for i, line := range lines {
		lines[i] = fmt.Sprintf("  | %.*s", quotedLineRunes, line)
	}
	return strings.Join(lines, "\n")
}
