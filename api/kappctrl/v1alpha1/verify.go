package v1alpha1

// Verify says whose signature a source must have. Exactly one field is set.
type Verify struct {
	// A Secret of public keys for cosign, PGP or SSH, one or more to each of its keys. A signature by any of them counts.
	SecretRef *Ref `json:"secretRef,omitempty"`
	// The identity that a keyless cosign signature must have.
	Keyless *Keyless `json:"keyless,omitempty"`
}

// Keyless is an identity in a Sigstore certificate.
type Keyless struct {
	// The OIDC issuer, exactly, such as https://token.actions.githubusercontent.com.
	Issuer string `json:"issuer,omitempty"`
	// The certificate's subject, exactly: an email address or a workflow's URL.
	Subject string `json:"subject,omitempty"`
	// A regular expression that the whole subject must match, in place of subject.
	SubjectRegexp string `json:"subjectRegexp,omitempty"`
	// A Secret with the trusted_root.json that lists the certificate authorities and logs to trust.
	TrustedRootSecretRef *Ref `json:"trustedRootSecretRef,omitempty"`
}

// Secret returns the Secret that a check reads, or nil.
func (v *Verify) Secret() *Ref {
	switch {
	case v == nil:
		return nil
	case v.Keyless != nil:
		return v.Keyless.TrustedRootSecretRef
	}
	return v.SecretRef
}
