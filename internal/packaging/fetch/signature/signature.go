// Package signature checks who published a source. It makes no request: a kind
// of source downloads the signatures, and the cache keeps them, so that they can
// be checked again whenever the keys change.
//
//	signature.go  Signature, Subject, and Trust.Verify
//	failure.go    the four ways in which a check fails
//	keys.go       reading public keys
//	policy.go     an operator's demands; prefix.go matches them to addresses
//	git.go        commits and tags, signed with pgp.go or ssh.go
//	helm.go       a chart's .prov file
//	cosign.go     cosign's two formats, with a key or with keyless.go
//	sign.go       signing as cosign does
package signature

import (
	"fmt"
	"time"
)

// MaxSize bounds one signature. Real ones have a few kilobytes.
const MaxSize = 256 << 10

// Format is a kind of signature. The cache stores these names.
type Format string

// The formats, and what Signature.Data holds for each.
const (
	// GitCommit and GitTag are the object's text, signed or not.
	GitCommit Format = "git-commit"
	GitTag    Format = "git-tag"
	// HelmProvenance is a .prov file.
	HelmProvenance Format = "helm-provenance"
	// CosignSimple is a layer of a .sig tag. The signature itself is in Annotations.
	CosignSimple Format = "cosign-simple"
	// CosignBundle is a Sigstore bundle.
	CosignBundle Format = "cosign-bundle"
)

// A Signature is as it was published. Nothing in it is trusted.
type Signature struct {
	Format      Format            `json:"format"`
	Data        []byte            `json:"data"`
	Annotations map[string]string `json:"annotations,omitempty"`
}

// Subject is the content that a signature must vouch for.
type Subject struct {
	// Revision is a manifest's digest, a chart archive's checksum, or a commit.
	Revision string
	// Tag is the annotated git tag that was asked for.
	Tag string
	// Chart and Version are those that a repository's index promised.
	Chart   string
	Version string
}

// Trust is whose signature counts: any of some keys, or one identity.
type Trust struct {
	// origin says where the trust was stated, such as "Secret demo/keys".
	origin   string
	keys     keyring
	identity *identity
}

// Verify names the signer of the first signature that is trusted and vouches
// for the subject. Otherwise it returns a *Failure.
func (t *Trust) Verify(subject Subject, signatures []Signature, now time.Time) (signer string, err error) {
	closest := missing(subject)
	for _, signature := range signatures {
		signer, failure := t.verifyOne(subject, signature, now)
		if failure == nil {
			return signer, nil
		}
		if failure.Reason > closest.Reason {
			closest = failure
		}
	}
	return "", closest
}

func (t *Trust) verifyOne(subject Subject, signature Signature, now time.Time) (string, *Failure) {
	byCosign := signature.Format == CosignSimple || signature.Format == CosignBundle
	if t.identity != nil && !byCosign {
		return "", &Failure{Wrong, fmt.Sprintf("%s asks for a keyless signature, which only a source in a registry can have", t.origin)}
	}
	switch signature.Format {
	case GitCommit:
		return t.verifyCommit(subject, signature.Data, now)
	case GitTag:
		return t.verifyTag(subject, signature.Data, now)
	case HelmProvenance:
		return t.verifyProvenance(subject, signature.Data, now)
	case CosignSimple:
		return t.verifySimple(subject, signature)
	case CosignBundle:
		return t.verifyBundle(subject, signature.Data)
	}
	return "", missing(subject)
}
