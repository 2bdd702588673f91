package crdgen

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"google.golang.org/protobuf/reflect/protoreflect"

	"berth.dev/berth/internal/crdgen/diag"
	"berth.dev/berth/internal/crdgen/openapi"
)

const (
	// applyLimit is the size of an object's annotations, where client-side
	// `kubectl apply` keeps a copy of it.
	applyLimit = 256<<10 - len("kubectl.kubernetes.io/last-applied-configuration\n")
	// etcdLimit is etcd's default for one request.
	etcdLimit = 1536 << 10
	// requestLimit is the largest request that an API server reads.
	requestLimit = 3 << 20
	// storageLimit leaves room in that for the metadata and status that the server adds.
	storageLimit = etcdLimit - 64<<10
	// nestingLimit bounds the sum of all fields' depths, and so the indentation of
	// the YAML, which a deep and narrow schema would make far larger than its JSON.
	nestingLimit = 1 << 20

	trimAdvice = "trim it with no-descriptions, max-description-length=N, max-description-depth=N or max-depth=N"
)

// sizeBudget stops a walk as soon as its schema is too large for any server.
// Messages that each use the next one twice double a schema at every level.
type sizeBudget struct {
	limit int
	// isTrial says that a walk with less detail will follow, so passing the limit is no error.
	isTrial bool
	bytes   int
	// nesting is the sum of all fields' depths.
	nesting int
	// uses counts the times that each message was spelt out.
	uses map[protoreflect.FullName]int
}

func (b *sizeBudget) spent() bool { return b.bytes > b.limit || b.nesting > nestingLimit }

// charge accounts for one property, whose own properties are already paid for.
func (b *builder) charge(at diag.Position, p fieldPath, name string, s *openapi.Schema) {
	if b.budget.spent() {
		return
	}
	b.budget.bytes += len(name) + len(`"":,`) + s.OwnSize()
	if element := s.Element(); element != nil {
		b.budget.bytes += element.OwnSize()
	}
	b.refuseIfSpent(at, p)
}

// descend accounts for a step down, and reports whether the walk may take it.
func (b *builder) descend(at diag.Position, p fieldPath) bool {
	if !b.budget.spent() {
		b.budget.nesting += int(p.depth)
		b.refuseIfSpent(at, p)
	}
	return !b.budget.spent()
}

func (b *builder) refuseIfSpent(at diag.Position, p fieldPath) {
	if !b.budget.spent() || b.budget.isTrial {
		return
	}
	cause := "passes 3 MiB, more than an API server reads,"
	if b.budget.bytes <= requestLimit {
		cause = "has too many deeply nested fields"
	}
	b.report.Errorf(at, "the schema is too large: it %s at %s%s; %s, or use schemaless=true", cause, abridge(p.name), b.budget.mostUsed(), trimAdvice)
}

// mostUsed names the message that was spelt out most often, as a clause of an error.
func (b *sizeBudget) mostUsed() string {
	name := slices.MaxFunc(slices.Collect(maps.Keys(b.uses)), func(x, y protoreflect.FullName) int {
		return cmp.Or(b.uses[x]-b.uses[y], cmp.Compare(y, x))
	})
	if b.uses[name] < 2 {
		return ""
	}
	return fmt.Sprintf(", having spelt out %s %d times, as a CRD has no references", name, b.uses[name])
}

// abridge keeps the two ends of a very long path.
func abridge(path string) string {
	const kept = 16
	if steps := strings.Split(path, "."); len(steps) > 2*kept {
		return strings.Join(steps[:kept], ".") + " ... " + strings.Join(steps[len(steps)-kept:], ".")
	}
	return path
}
