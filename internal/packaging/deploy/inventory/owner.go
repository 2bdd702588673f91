package inventory

import (
	"crypto/sha256"
	"encoding/hex"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"
)

// The labels that name an object's App. They are not annotations, because a
// new annotation raises a Deployment's generation.
const (
	OwnerNameLabel      = "berth.dev/app"
	OwnerNamespaceLabel = "berth.dev/app-namespace"
)

// Owner is an App as its objects' labels name it.
type Owner struct{ Namespace, Name string }

// NewOwner returns the owner for an App whose inventory is in namespace.
// A name that is too long for a label is cut, and ends in a digest.
func NewOwner(namespace, app string) Owner {
	if len(app) > validation.LabelValueMaxLength {
		digest := Digest(app)
		app = strings.TrimRight(app[:validation.LabelValueMaxLength-len(digest)-1], ".-") + "-" + digest
	}
	return Owner{namespace, app}
}

// OwnerOf returns the owner that labels name, or the zero Owner.
func OwnerOf(labels map[string]string) Owner {
	owner := Owner{labels[OwnerNamespaceLabel], labels[OwnerNameLabel]}
	if owner.Namespace == "" || owner.Name == "" {
		return Owner{}
	}
	return owner
}

// Labels returns the labels that name the owner.
func (o Owner) Labels() map[string]string {
	return map[string]string{OwnerNamespaceLabel: o.Namespace, OwnerNameLabel: o.Name}
}

func (o Owner) String() string { return o.Namespace + "/" + o.Name }

// Digest returns the short digest that inventories use.
func Digest(parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return hex.EncodeToString(sum[:8])
}
