package signature

import (
	"bytes"
	"crypto"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/secure-systems-lab/go-securesystemslib/dsse"
	"github.com/sigstore/sigstore-go/pkg/bundle"
	"github.com/sigstore/sigstore/pkg/cryptoutils"
	sigstore "github.com/sigstore/sigstore/pkg/signature"
	"github.com/sigstore/sigstore/pkg/signature/options"
	"github.com/sigstore/sigstore/pkg/signature/payload"
)

// CosignPredicate marks a bundle that `cosign sign` made. Any other predicate is
// an attestation, such as a scan's result, which says nothing of who published the content.
const CosignPredicate = "https://sigstore.dev/cosign/sign/v1"

const (
	signatureAnnotation = "dev.cosignproject.cosign/signature"
	inTotoPayload       = "application/vnd.in-toto+json"
)

type cosignKey struct {
	// name has the key of the Secret that holds it, and a fingerprint.
	name string
	// verifiers has one for each hash that a release of cosign uses with such a key.
	verifiers []sigstore.Verifier
}

func (k *keyring) addCosign(file string, block []byte) error {
	public, err := cryptoutils.UnmarshalPEMToPublicKey(block)
	if err != nil {
		return errors.New("a PEM public key is damaged")
	}
	return k.addCosignKey(file, public)
}

func (k *keyring) addCosignKey(file string, public crypto.PublicKey) error {
	der, derErr := cryptoutils.MarshalPublicKeyToDER(public)
	withSHA256, err := sigstore.LoadVerifier(public, crypto.SHA256)
	if derErr != nil || err != nil {
		return errors.New("a PEM public key is not ECDSA, RSA or Ed25519")
	}
	key := cosignKey{name: fmt.Sprintf("%s (cosign key sha256:%x)", file, sha256.Sum256(der)), verifiers: []sigstore.Verifier{withSHA256}}
	if withOwnHash, err := sigstore.LoadDefaultVerifier(public, options.WithED25519ph()); err == nil {
		key.verifiers = append(key.verifiers, withOwnHash)
	}
	k.cosign = append(k.cosign, key)
	return nil
}

// verifyWithCosignKeys asks no transparency log: the key itself is what is trusted.
func (t *Trust) verifyWithCosignKeys(signed, signature []byte) (string, *Failure) {
	for _, key := range t.keys.cosign {
		for _, verifier := range key.verifiers {
			if verifier.VerifySignature(bytes.NewReader(signature), bytes.NewReader(signed)) == nil {
				return key.name, nil
			}
		}
	}
	return "", t.noKeyMatches("cosign", len(t.keys.cosign))
}

// verifySimple checks a layer of a .sig tag. As with cosign, the repository that
// it names does not count, so a signature holds in a mirror too.
func (t *Trust) verifySimple(subject Subject, simple Signature) (signer string, failure *Failure) {
	signature, err := base64.StdEncoding.DecodeString(simple.Annotations[signatureAnnotation])
	if err != nil {
		return "", malformed("the signature in the .sig tag")
	}
	if t.identity != nil {
		signer, failure = t.identity.verifySimple(simple, signature)
	} else {
		signer, failure = t.verifyWithCosignKeys(simple.Data, signature)
	}
	if failure != nil {
		return "", failure
	}
	var claim payload.SimpleContainerImage
	if json.Unmarshal(simple.Data, &claim) != nil || claim.Critical.Type != payload.CosignSignatureType {
		return "", otherContent(signer, "something that is no image", subject.Revision)
	}
	if signed := claim.Critical.Image.DockerManifestDigest; signed != subject.Revision {
		return "", otherContent(signer, signed, subject.Revision)
	}
	return signer, nil
}

// statement is the part of an in-toto statement that says what is signed.
type statement struct {
	PredicateType string `json:"predicateType"`
	Subject       []struct {
		Digest map[string]string `json:"digest"`
	} `json:"subject"`
}

func (s statement) digests() []string {
	var digests []string
	for _, subject := range s.Subject {
		digests = append(digests, "sha256:"+subject.Digest["sha256"])
	}
	return digests
}

func (t *Trust) verifyBundle(subject Subject, text []byte) (signer string, failure *Failure) {
	var signed bundle.Bundle
	if signed.UnmarshalJSON(text) != nil {
		return "", malformed("the Sigstore bundle")
	}
	envelope := signed.GetDsseEnvelope()
	var claim statement
	if envelope.GetPayloadType() != inTotoPayload || json.Unmarshal(envelope.GetPayload(), &claim) != nil {
		return "", malformed("the Sigstore bundle's statement")
	}
	if claim.PredicateType != CosignPredicate || len(envelope.GetSignatures()) != 1 {
		return "", missing(subject)
	}
	if t.identity != nil {
		signer, failure = t.identity.verifyBundle(&signed)
	} else {
		message := dsse.PAE(envelope.GetPayloadType(), envelope.GetPayload())
		signer, failure = t.verifyWithCosignKeys(message, envelope.GetSignatures()[0].GetSig())
	}
	if failure != nil {
		return "", failure
	}
	if !slices.Contains(claim.digests(), subject.Revision) {
		return "", otherContent(signer, strings.Join(claim.digests(), ", "), subject.Revision)
	}
	return signer, nil
}
