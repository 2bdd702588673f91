package oci

import (
	"fmt"
	"path"
	"regexp"
	"strings"

	"github.com/google/go-containerregistry/pkg/name"
)

var digestSuffix = regexp.MustCompile(`@sha256:[^@/]*$`)

// ParseReference reads an image's name. Its error holds no password.
func ParseReference(text string) (name.Reference, error) {
	reference, err := name.ParseReference(text)
	if err == nil && !strings.Contains(text, "://") {
		return reference, nil
	}
	// Someone may have written USER:PASSWORD@ in front.
	if at := strings.LastIndex(digestSuffix.ReplaceAllString(text, ""), "@"); at >= 0 {
		text = "***" + text[at:]
	}
	return nil, fmt.Errorf("%q is not an image reference; write HOST/NAME:TAG or HOST/NAME@sha256:DIGEST, with the name in lower case", text)
}

// HasTagOrDigest says whether either is written. The library would fill in "latest".
func HasTagOrDigest(reference string) bool { return strings.ContainsAny(path.Base(reference), ":@") }

// DigestAsName returns sha256-HEX, which can start a tag or name a folder.
func DigestAsName(reference name.Digest) string {
	return strings.Replace(reference.DigestStr(), ":", "-", 1)
}
