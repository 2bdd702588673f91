package merge

import (
	"context"
	"slices"

	"berth.dev/berth/internal/packaging/cluster/kube"
)

// setByScaling picks the extras that may hold a custom resource's number of replicas.
// The server records no manager when an autoscaler changes a number that nobody owned,
// so it looks like a default. Each definition has its own name for the field.
func (p *Plan) setByScaling(ctx context.Context, client *kube.Client, unowned []*extra) ([]*extra, error) {
	numbers := filter(unowned, func(e *extra) bool { return len(integersIn(e.value)) > 0 })
	if len(numbers) == 0 || !kube.RefOf(p.Body).Custom() {
		return nil, nil
	}
	replicas, scalable, err := client.Replicas(ctx, kube.RefOf(p.Body))
	if isVerdict(err) {
		// The account may not ask, so any of them could be the one.
		return numbers, nil
	}
	if !scalable {
		return nil, err
	}
	return filter(numbers, func(e *extra) bool { return slices.Contains(integersIn(e.value), replicas) }), err
}

// integersIn returns the integers of a value, apart from those in lists, where a scale subresource cannot point.
func integersIn(value any) (integers []int64) {
	switch value := value.(type) {
	case int64:
		return []int64{value}
	case map[string]any:
		for _, inner := range value {
			integers = append(integers, integersIn(inner)...)
		}
	}
	return integers
}
