// Package cause finds out why an object is not healthy. A Deployment says only
// "Replicas: 0/3". The reason is further down, in its ReplicaSet, a pod, a claim
// or an event, and Find walks down to it.
//
//   - cause.go is the answer: a path of objects, each with what is wrong with it.
//   - finder.go reads the cluster, and chooses the rule for each kind.
//   - workloads.go goes from a workload or a custom resource to what it owns.
//   - pods.go reads a pod's status, and claims.go a claim's.
//   - events.go is the last resort: the latest warning about an object.
//
// It only reads, and it is called only for an object that is not healthy. What
// the client may not read ends the path there, and is no error.
package cause

import (
	"strings"

	"berth.dev/berth/internal/base/manifest"
)

// Cause says why an object is not healthy. The zero Cause means that nothing
// was found, as while a pod is merely starting.
type Cause struct {
	// Path leads from the object down to the fault, which is its last link.
	Path []Link `json:"path,omitempty"`
	// Unread names the kinds that might have said more, and that the client may not read.
	Unread []string `json:"unread,omitempty"`
}

// Link is one object on the way to a fault.
type Link struct {
	Kind      string `json:"kind"`
	Namespace string `json:"namespace,omitempty"`
	Name      string `json:"name"`
	// Reason is Kubernetes' own word, such as ImagePullBackOff. It is empty for an object that only leads on.
	Reason  string `json:"reason,omitempty"`
	Message string `json:"message,omitempty"`
	// Container is set when the fault is in one container of a pod.
	Container string `json:"container,omitempty"`
	// Crashed is true when that container has run and failed, so that its log says more.
	Crashed bool `json:"crashed,omitempty"`
}

// Found reports whether a fault was found.
func (c Cause) Found() bool { return len(c.Path) > 0 }

// Deepest returns the link that holds the fault, or the zero Link.
func (c Cause) Deepest() Link {
	if !c.Found() {
		return Link{}
	}
	return c.Path[len(c.Path)-1]
}

// String returns the fault on one line, with its reason first. It names the
// object at fault, unless that is the one that was asked about.
func (c Cause) String() string {
	deepest := c.Deepest()
	if len(c.Path) > 1 {
		deepest.Reason = strings.TrimPrefix(deepest.Reason+" in "+deepest.Object(), " in ")
	}
	return deepest.Fault()
}

// Object names the link's object as berth's messages do.
func (l Link) Object() string {
	return manifest.ID{Kind: l.Kind, Namespace: l.Namespace, Name: l.Name}.String()
}

// Fault returns the reason and the message, whichever there are.
func (l Link) Fault() string {
	if l.Reason == "" || l.Message == "" {
		return l.Reason + l.Message
	}
	return l.Reason + ": " + l.Message
}

// maxMessage is the most characters kept of a message. Several causes must fit in one status.
const maxMessage = 400

// tidy puts a message on one line of bounded length.
func tidy(message string) string {
	line := []rune(strings.Join(strings.Fields(message), " "))
	if len(line) > maxMessage {
		return string(line[:maxMessage]) + "..."
	}
	return string(line)
}
