package facts

import (
	"slices"
)

// Inquiry is one step's view of the cluster. It notes each fact that the step
// reads, so that a change in any other fact does not run the step again.
type Inquiry struct {
	cluster Cluster
	answers Answers
	// connected says that the caller can answer questions.
	connected bool

	assumptions Assumptions
	open        []Question
}

// NewInquiry returns a view of cluster. Unless it is connected, no object exists.
func NewInquiry(cluster Cluster, answers Answers, connected bool) *Inquiry {
	return &Inquiry{cluster: cluster, answers: answers, connected: connected}
}

// Connected reports whether there is a cluster to ask.
func (q *Inquiry) Connected() bool { return q.connected }

// KnowsAPIs reports whether the list of APIs is that of a real cluster.
func (q *Inquiry) KnowsAPIs() bool { return q.connected && len(q.cluster.APIs) > 0 }

// Version returns the API server's version.
func (q *Inquiry) Version() string {
	q.assumptions.Version = q.cluster.version()
	return q.assumptions.Version
}

// PeekVersion is Version for a step that does not yet know whether it will use it.
func (q *Inquiry) PeekVersion() string { return q.cluster.version() }

// Serves reports whether the cluster has one group version or kind.
func (q *Inquiry) Serves(api string) bool {
	served := q.cluster.serves(api)
	if served {
		q.assumptions.Served = withName(q.assumptions.Served, api)
	} else {
		q.assumptions.NotServed = withName(q.assumptions.NotServed, api)
	}
	return served
}

// APIs returns the whole list, after which any new CRD is a change.
func (q *Inquiry) APIs() []string {
	q.assumptions.AllAPIs = digestOf(q.cluster.APIs)
	return q.cluster.APIs
}

// Read returns the answer to a question, and leaves the question open if there
// is none yet. A later change in the answer does not run the step again.
func (q *Inquiry) Read(question Question) (answer Answer, answered bool) {
	if !q.connected {
		return Answer{}, true
	}
	answer, answered = q.answers[question]
	if !answered && !slices.Contains(q.open, question) {
		q.open = append(q.open, question)
	}
	return answer, answered
}

// Lookup is Read for an answer that the output depends on. Watched names the
// VolatileFields that the step may read.
func (q *Inquiry) Lookup(question Question, watched []string) (answer Answer, answered bool) {
	answer, answered = q.Read(question)
	noted := slices.ContainsFunc(q.assumptions.Lookups, func(l Lookup) bool { return l.Question == question })
	if q.connected && answered && !noted {
		lookup := Lookup{Question: question, Watched: watched}
		lookup.Digest = lookup.digest(answer)
		q.assumptions.Lookups = append(q.assumptions.Lookups, lookup)
	}
	return answer, answered
}

// Open returns the questions that have no answer yet. While there are any, the step's output is provisional.
func (q *Inquiry) Open() []Question { return q.open }

// Assumptions returns what has been read so far.
func (q *Inquiry) Assumptions() Assumptions { return q.assumptions }

// withName adds a name to a sorted set.
func withName(sorted []string, name string) []string {
	at, found := slices.BinarySearch(sorted, name)
	if found {
		return sorted
	}
	return slices.Insert(slices.Clip(sorted), at, name)
}
