package sops

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// metadata is the value of an encrypted file's top-level key "sops".
type metadata struct {
	keyGroup        `yaml:",inline"`
	KeyGroups       []keyGroup `yaml:"key_groups"`
	ShamirThreshold int        `yaml:"shamir_threshold"`

	LastModified     string `yaml:"lastmodified"`
	MAC              string `yaml:"mac"`
	MACOnlyEncrypted bool   `yaml:"mac_only_encrypted"`

	UnencryptedSuffix       string `yaml:"unencrypted_suffix"`
	EncryptedSuffix         string `yaml:"encrypted_suffix"`
	UnencryptedRegex        string `yaml:"unencrypted_regex"`
	EncryptedRegex          string `yaml:"encrypted_regex"`
	UnencryptedCommentRegex string `yaml:"unencrypted_comment_regex"`
	EncryptedCommentRegex   string `yaml:"encrypted_comment_regex"`
}

// keyGroup holds the data key, or one share of it, once for each recipient.
type keyGroup struct {
	Age []struct{ Recipient, Enc string }
	PGP []struct{ FP, Enc string }
}

// takeMetadata removes the metadata from every document, and returns the first's.
func takeMetadata(documents []*yaml.Node) (metadata, error) {
	var found *yaml.Node
	for _, document := range documents {
		if len(document.Content) == 0 || document.Content[0].Kind != yaml.MappingNode {
			continue
		}
		root := document.Content[0]
		for i := 0; i+1 < len(root.Content); i += 2 {
			if root.Content[i].Value == "sops" {
				if found == nil {
					found = root.Content[i+1]
				}
				document.FootComment = joinComments(root.Content[i].HeadComment, document.FootComment)
				root.Content = slices.Delete(root.Content, i, i+2)
				break
			}
		}
	}
	var meta metadata
	if found == nil {
		return meta, errors.New("it has no sops metadata; encrypt it with `sops encrypt`, or take .sops out of its name")
	}
	if found.Decode(&meta) != nil || meta.MAC == "" {
		return meta, fmt.Errorf("the sops metadata at line %d is damaged", found.Line)
	}
	return meta, nil
}

// A scope says whether the value at a path of keys is encrypted.
type scope func(path []string, value string) bool

func (m metadata) scope() (scope, error) {
	anyKey := func(matches func(key string) bool, means bool) scope {
		return func(path []string, _ string) bool { return slices.ContainsFunc(path, matches) == means }
	}
	endsIn := func(suffix string) func(string) bool {
		return func(key string) bool { return strings.HasSuffix(key, suffix) }
	}
	switch {
	case m.EncryptedCommentRegex != "" || m.UnencryptedCommentRegex != "":
		return func(_ []string, value string) bool { return isSealed(value) }, nil
	case m.EncryptedRegex != "" || m.UnencryptedRegex != "":
		pattern, err := regexp.Compile(m.EncryptedRegex + m.UnencryptedRegex)
		if err != nil {
			return nil, fmt.Errorf("the sops metadata is damaged: %w", err)
		}
		return anyKey(pattern.MatchString, m.EncryptedRegex != ""), nil
	case m.EncryptedSuffix != "":
		return anyKey(endsIn(m.EncryptedSuffix), true), nil
	case m.UnencryptedSuffix != "":
		return anyKey(endsIn(m.UnencryptedSuffix), false), nil
	}
	return anyKey(endsIn("_unencrypted"), false), nil
}
