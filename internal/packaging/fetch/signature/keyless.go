package signature

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/sigstore/sigstore-go/pkg/bundle"
	"github.com/sigstore/sigstore-go/pkg/fulcio/certificate"
	"github.com/sigstore/sigstore-go/pkg/root"
	"github.com/sigstore/sigstore-go/pkg/verify"

	"berth.dev/berth/internal/base/yamldoc"
)

// Identity is whom a certificate must name.
type Identity struct {
	Issuer string `json:"issuer"`
	// Exactly one of these is set. The expression must match the whole subject.
	Subject       string `json:"subject"`
	SubjectRegexp string `json:"subjectRegexp"`
}

// identity is an Identity, with the authorities that may vouch for it.
type identity struct {
	origin  string
	wanted  Identity
	subject *regexp.Regexp
	roots   []*root.TrustedRoot
}

// TrustIdentity trusts keyless signatures. Each of roots is a Sigstore trusted_root.json.
func TrustIdentity(origin string, wanted Identity, roots map[string][]byte) (*Trust, error) {
	if wanted.Issuer == "" || (wanted.Subject == "") == (wanted.SubjectRegexp == "") {
		return nil, errors.New("keyless needs issuer, and one of subject or subjectRegexp")
	}
	if _, err := regexp.Compile(wanted.SubjectRegexp); err != nil {
		return nil, fmt.Errorf("keyless.subjectRegexp: %w", err)
	}
	// Anchors keep "github.com/acme/.*" from matching a stranger's address that only contains it.
	subject, err := regexp.Compile("^(?:" + regexp.QuoteMeta(wanted.Subject) + wanted.SubjectRegexp + ")$")
	if err != nil {
		return nil, fmt.Errorf("keyless.subjectRegexp: %w", err)
	}
	trusted := &identity{origin: origin, wanted: wanted, subject: subject}
	for _, name := range slices.Sorted(maps.Keys(roots)) {
		parsed, err := root.NewTrustedRootFromJSON(yamldoc.UTF8(roots[name]))
		if err != nil {
			return nil, fmt.Errorf("%s: %s is not a Sigstore trusted root; make one with `cosign trusted-root create`", origin, name)
		}
		trusted.roots = append(trusted.roots, parsed)
	}
	if len(trusted.roots) == 0 {
		return nil, fmt.Errorf("%s holds no Sigstore trusted root; make one with `cosign trusted-root create`", origin)
	}
	return &Trust{origin: origin, identity: trusted}, nil
}

// verifyBundle checks a bundle's envelope. The caller compares what that says with the source.
func (i *identity) verifyBundle(signed *bundle.Bundle) (string, *Failure) {
	return i.verify(signed, verify.WithoutArtifactUnsafe)
}

// verifySimple checks a layer of a .sig tag. The caller compares what that says with the source.
func (i *identity) verifySimple(simple Signature, signature []byte) (string, *Failure) {
	if simple.Annotations[certificateAnnotation] == "" {
		return "", i.notKeyless()
	}
	signed, err := asBundle(simple, signature)
	if err != nil {
		return "", malformed("the certificate, log entry or timestamp in the .sig tag")
	}
	return i.verify(signed, func() verify.ArtifactPolicyOption { return verify.WithArtifact(bytes.NewReader(simple.Data)) })
}

func (i *identity) notKeyless() *Failure {
	return &Failure{Wrong, "it was made with a key and has no certificate, and a keyless one is asked for"}
}

func (i *identity) verify(signed *bundle.Bundle, artifact func() verify.ArtifactPolicyOption) (string, *Failure) {
	content, err := signed.VerificationContent()
	if err != nil || content.Certificate() == nil {
		return "", i.notKeyless()
	}
	leaf := content.Certificate()
	summary, err := certificate.SummarizeCertificate(leaf)
	if err != nil {
		return "", malformed("the certificate")
	}
	signer := fmt.Sprintf("%s (keyless, issuer %s)", summary.SubjectAlternativeName, summary.Issuer)
	if summary.Issuer != i.wanted.Issuer || !i.subject.MatchString(summary.SubjectAlternativeName) {
		return "", &Failure{Wrong, fmt.Sprintf("its certificate names %.400q, and not the subject %s%s of the issuer %s",
			signer, i.wanted.Subject, i.wanted.SubjectRegexp, i.wanted.Issuer)}
	}

	failure := &Failure{Wrong, "its certificate is from no authority in " + i.origin}
	for _, trusted := range i.roots {
		if _, err := verify.VerifyLeafCertificate(leaf.NotBefore, leaf, trusted); err != nil {
			continue
		}
		err := verifyAgainst(trusted, signed, artifact())
		if err == nil {
			return signer, nil
		}
		failure = &Failure{Wrong, fmt.Sprintf("it does not hold under %s: %v", i.origin, err)}
		// The chain is good, so only the time can be at fault. The library has no error value for that.
		if strings.Contains(err.Error(), "failed to verify leaf certificate") {
			failure = &Failure{Expired, fmt.Sprintf("the certificate of %s ran until %s, and no log or timestamp authority in %s shows that it signed by then",
				signer, leaf.NotAfter.UTC().Format(time.RFC3339), i.origin)}
		}
	}
	return "", failure
}

// verifyAgainst demands each kind of proof for which the trusted root names a service.
func verifyAgainst(trusted *root.TrustedRoot, signed *bundle.Bundle, artifact verify.ArtifactPolicyOption) error {
	var demands []verify.VerifierOption
	switch {
	case len(trusted.RekorLogs()) > 0:
		demands = append(demands, verify.WithTransparencyLog(1), verify.WithObserverTimestamps(1))
	case len(trusted.TimestampingAuthorities()) > 0:
		demands = append(demands, verify.WithSignedTimestamps(1))
	default:
		// With nobody to say when it signed, the certificate must be valid now.
		demands = append(demands, verify.WithCurrentTime())
	}
	if len(trusted.CTLogs()) > 0 {
		demands = append(demands, verify.WithSignedCertificateTimestamps(1))
	}
	verifier, err := verify.NewVerifier(trusted, demands...)
	if err != nil {
		return err
	}
	// The caller has matched the identity in this same certificate.
	_, err = verifier.Verify(signed, verify.NewPolicy(artifact, verify.WithoutIdentitiesUnsafe()))
	return err
}
