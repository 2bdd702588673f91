package signature

import (
	"cmp"
	"errors"
	"fmt"

	kjson "sigs.k8s.io/json"

	"berth.dev/berth/internal/base/yamldoc"
)

// The version of a policy's format.
const (
	policyAPIVersion = "berth.dev/v1alpha1"
	policyKind       = "SignaturePolicy"
)

// maxPolicySize is what a ConfigMap holds.
const maxPolicySize = 1 << 20

// Policy is an operator's demand that sources at certain addresses be signed. A nil Policy demands nothing.
type Policy struct {
	rules []rule
	// fault is why the operator's text could not be read.
	fault error
}

// BrokenPolicy stands in for a policy that could not be read. Nobody knows
// which sources it was meant to cover, so none may be fetched.
func BrokenPolicy(fault error) *Policy { return &Policy{fault: fault} }

// Err returns the fault of a BrokenPolicy, and nil for any other.
func (p *Policy) Err() error {
	if p == nil {
		return nil
	}
	return p.fault
}

type rule struct {
	prefix prefix
	trust  *Trust
}

// policyFile is a policy as it is written.
type policyFile struct {
	APIVersion string     `json:"apiVersion"`
	Kind       string     `json:"kind"`
	Rules      []ruleFile `json:"rules"`
}

type ruleFile struct {
	Prefix string `json:"prefix"`
	// Keys is laid out as the data of a Secret that `verify` names.
	Keys    map[string]string `json:"keys"`
	Keyless *struct {
		Identity    `json:",inline"`
		TrustedRoot string `json:"trustedRoot"`
	} `json:"keyless"`
}

// ParsePolicy is strict, since a field that went unread could let an unsigned source through.
func ParsePolicy(text []byte) (*Policy, error) {
	file, err := decodePolicy(text)
	if err != nil {
		return nil, err
	}
	policy := &Policy{}
	for i, written := range file.Rules {
		parsed, err := written.parse()
		if err != nil {
			return nil, fmt.Errorf("rules[%d]: %w", i, err)
		}
		policy.rules = append(policy.rules, parsed)
	}
	return policy, nil
}

func decodePolicy(text []byte) (policyFile, error) {
	var file policyFile
	if len(text) > maxPolicySize {
		return file, fmt.Errorf("the policy is larger than the limit of %d MiB", maxPolicySize>>20)
	}
	documents, err := yamldoc.Parse(text)
	if err != nil {
		return file, err
	}
	if len(documents) != 1 {
		return file, fmt.Errorf("a policy is one YAML document, and this has %d", len(documents))
	}
	asJSON, err := yamldoc.JSON(documents[0])
	if err != nil {
		return file, err
	}
	unknown, err := kjson.UnmarshalStrict(asJSON, &file)
	if err := cmp.Or(err, cmp.Or(unknown...)); err != nil {
		return file, fmt.Errorf("%w; rules is a list, whose entries have prefix, and keyless or a map of keys", err)
	}
	if file.APIVersion != policyAPIVersion || file.Kind != policyKind {
		return file, fmt.Errorf("a policy needs `apiVersion: %s` and `kind: %s`", policyAPIVersion, policyKind)
	}
	return file, nil
}

func (r ruleFile) parse() (rule, error) {
	covered, err := parsePrefix(r.Prefix)
	if err != nil {
		return rule{}, err
	}
	trust, err := r.trust("the signature policy for " + covered.String())
	return rule{prefix: covered, trust: trust}, err
}

func (r ruleFile) trust(origin string) (*Trust, error) {
	if (r.Keyless == nil) == (len(r.Keys) == 0) {
		return nil, errors.New("needs one of keys or keyless")
	}
	if r.Keyless != nil {
		return TrustIdentity(origin, r.Keyless.Identity, map[string][]byte{"trustedRoot": []byte(r.Keyless.TrustedRoot)})
	}
	files := map[string][]byte{}
	for name, text := range r.Keys {
		files[name] = []byte(text)
	}
	trust, unused, err := TrustKeys(origin, files)
	if len(unused) > 0 {
		return nil, fmt.Errorf("keys: %s holds no public key", unused[0])
	}
	return trust, err
}

// For returns the demand of every rule that covers a source's location. Each of them must be met.
func (p *Policy) For(location string) []*Trust {
	if p == nil {
		return nil
	}
	at := parseAddress(location)
	var demands []*Trust
	for _, rule := range p.rules {
		if rule.prefix.covers(at) {
			demands = append(demands, rule.trust)
		}
	}
	return demands
}

// String says where the trust was stated.
func (t *Trust) String() string { return t.origin }
