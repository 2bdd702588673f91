package fetch

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	"berth.dev/berth/internal/packaging/fetch/cache"
	"berth.dev/berth/internal/packaging/fetch/signature"
	"berth.dev/berth/internal/packaging/fetch/source"
	"berth.dev/berth/internal/packaging/references"
)

// readDemands notes whose signatures the fetch needs. It refuses a source that can have none.
func (j *job) readDemands(spec *kappctrl.Verify, secrets references.Store) error {
	if err := j.fetcher.options.SignaturePolicy.Err(); err != nil {
		return fmt.Errorf("nothing is fetched while the signature policy cannot be read: %w", err)
	}
	_, canBeSigned := j.from.(source.Signed)
	j.demands = j.fetcher.options.SignaturePolicy.For(j.from.String())
	if !canBeSigned && len(j.demands) > 0 {
		return fmt.Errorf("%s demands a signature of %s, and this kind of source cannot be signed; fetch a bundle, an image, a chart or git", j.demands[0], j.from)
	}
	if spec == nil {
		return nil
	}
	if !canBeSigned {
		return errors.New("this kind of source cannot be signed, so there is no signature to verify; remove verify, and pin the source by its checksum")
	}
	trust, err := j.trustIn(*spec, secrets)
	if err != nil {
		return fmt.Errorf("verify: %w", err)
	}
	j.demands = append(j.demands, trust)
	return nil
}

func (j *job) trustIn(spec kappctrl.Verify, secrets references.Store) (*signature.Trust, error) {
	if (spec.SecretRef == nil) == (spec.Keyless == nil) {
		return nil, errors.New("needs one of secretRef or keyless, to say whose signature counts")
	}
	ref := spec.Secret()
	if ref == nil || ref.Name == "" {
		return nil, errors.New("needs the name of a Secret: in secretRef for public keys, or in keyless.trustedRootSecretRef for a Sigstore trusted root")
	}
	data, err := secrets.Secret(ref.Name)
	if err != nil {
		return nil, err
	}
	origin := "Secret " + secrets.Namespace + "/" + ref.Name
	if keyless := spec.Keyless; keyless != nil {
		wanted := signature.Identity{Issuer: keyless.Issuer, Subject: keyless.Subject, SubjectRegexp: keyless.SubjectRegexp}
		return signature.TrustIdentity(origin, wanted, data)
	}
	trust, unused, err := signature.TrustKeys(origin, data)
	if len(unused) > 0 {
		j.Warn("verify: %s has no public key in %s", origin, strings.Join(unused, ", "))
	}
	return trust, err
}

// demandsAt adds the policy's rules for wherever an index says that the content is.
func (j *job) demandsAt(at cache.Record) []*signature.Trust {
	if !strings.Contains(at.Location, "://") {
		return j.demands
	}
	return slices.Concat(j.demands, j.fetcher.options.SignaturePolicy.For(at.Location))
}

// verify checks a revision. If the cached signatures do not pass, it asks for
// today's, and returns those so that they can be cached once the content is.
func (j *job) verify(ctx context.Context, at cache.Record) (downloaded []signature.Signature, err error) {
	if j.verifyCached(at) == nil {
		return nil, nil
	}
	downloaded, err = j.from.(source.Signed).Signatures(ctx, at)
	if err != nil {
		return nil, err
	}
	return downloaded, j.meetDemands(at, downloaded)
}

// verifyCached makes no request. The cache holds signatures and not verdicts,
// so a key that has been removed or has expired stops counting at once.
func (j *job) verifyCached(at cache.Record) error {
	if len(j.demandsAt(at)) == 0 {
		return nil
	}
	signatures, cached := getJSON[[]signature.Signature](j.fetcher.cache, j.signaturesKey(at))
	if !cached {
		return fmt.Errorf("its signature cannot be checked: %w", errNotCached)
	}
	return j.meetDemands(at, signatures)
}

func (j *job) meetDemands(at cache.Record, signatures []signature.Signature) error {
	subject := j.from.(source.Signed).Subject(at)
	var signers []string
	for _, trust := range j.demandsAt(at) {
		signer, err := trust.Verify(subject, signatures, time.Now())
		if err != nil {
			return withAdvice(err, trust)
		}
		if !slices.Contains(signers, signer) {
			signers = append(signers, signer)
		}
	}
	j.signer = strings.Join(signers, " and ")
	return nil
}

// withAdvice says who wants a signature, which a user who wrote no `verify` could not guess.
func withAdvice(err error, trust *signature.Trust) error {
	failure, isFailure := errors.AsType[*signature.Failure](err)
	if isFailure && failure.Reason == signature.Missing {
		return fmt.Errorf("%w\n  it needs one that %s trusts", err, trust)
	}
	return err
}

// signaturesKey has the version of what is stored: a JSON list of signature.Signature.
func (j *job) signaturesKey(at cache.Record) cache.Key {
	return j.key("signatures/v1", at.Revision, at.Location, at.TagObject)
}
