package signature

import (
	"bytes"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/hiddeco/sshsig"
	"golang.org/x/crypto/ssh"
)

// gitNamespace keeps a signature that was made for a file or a mail from counting for a commit.
const gitNamespace = "git"

type sshKey struct {
	// file is the key of the Secret that holds it.
	file   string
	public ssh.PublicKey
	// These come from the options of an allowed_signers file.
	validAfter  time.Time
	validBefore time.Time
	notForGit   bool
}

func (k sshKey) String() string {
	return fmt.Sprintf("%s (SSH key %s)", k.file, ssh.FingerprintSHA256(k.public))
}

// addSSH reads one line of a .pub file or of an allowed_signers file, and passes over any other.
func (k *keyring) addSSH(file, line string) error {
	if strings.HasPrefix(line, "#") {
		return nil
	}
	// With its first field gone, a line of allowed_signers reads as one of authorized_keys.
	_, afterPrincipals, _ := strings.Cut(strings.ReplaceAll(line, "\t", " "), " ")
	public, _, options, _, err := ssh.ParseAuthorizedKey([]byte(afterPrincipals))
	if err != nil {
		public, _, options, _, err = ssh.ParseAuthorizedKey([]byte(line))
	}
	if err != nil {
		return nil
	}
	key := sshKey{file: file, public: public}
	for _, option := range options {
		if err := key.restrict(option); err != nil {
			return err
		}
	}
	k.ssh = append(k.ssh, key)
	return nil
}

// restrict applies an option, as ssh-keygen(1) lists them under ALLOWED SIGNERS.
func (k *sshKey) restrict(option string) (err error) {
	name, value, _ := strings.Cut(option, "=")
	value = strings.Trim(value, `"`)
	switch strings.ToLower(name) {
	case "cert-authority":
		return errors.New("an SSH certificate authority is not supported; list the signers' own keys")
	case "namespaces":
		k.notForGit = !listsGit(strings.Split(value, ","))
	case "valid-after":
		k.validAfter, err = parseSSHTime(value)
	case "valid-before":
		k.validBefore, err = parseSSHTime(value)
	}
	return err
}

func listsGit(patterns []string) bool {
	matches := func(pattern string) bool {
		matched, _ := path.Match(pattern, gitNamespace)
		return matched
	}
	excludes := func(pattern string) bool { return strings.HasPrefix(pattern, "!") && matches(pattern[1:]) }
	return slices.ContainsFunc(patterns, matches) && !slices.ContainsFunc(patterns, excludes)
}

// parseSSHTime takes every time as UTC, so that the command line and the controller agree.
func parseSSHTime(text string) (time.Time, error) {
	for _, layout := range []string{"20060102", "200601021504", "20060102150405"} {
		if parsed, err := time.Parse(layout, strings.TrimRight(text, "Zz")); err == nil {
			return parsed, nil
		}
	}
	return time.Time{}, errors.New("valid-after and valid-before must look like YYYYMMDD or YYYYMMDDHHMM[SS]")
}

// verifySSH checks an armored signature. A key must be valid now, as with PGP.
func (t *Trust) verifySSH(signed, armored []byte, now time.Time) (string, *Failure) {
	signature, err := sshsig.Unarmor(armored)
	if err != nil {
		return "", malformed("the SSH signature")
	}
	failure := t.noKeyMatches("SSH", len(t.keys.ssh))
	for _, key := range t.keys.ssh {
		if key.notForGit || sshsig.Verify(bytes.NewReader(signed), signature, key.public, signature.HashAlgorithm, gitNamespace) != nil {
			continue
		}
		hasEnded := !key.validBefore.IsZero() && now.After(key.validBefore)
		if !hasEnded && !now.Before(key.validAfter) {
			return key.String(), nil
		}
		failure = &Failure{Expired, fmt.Sprintf("it was made by %s, whose valid-after and valid-before leave out today", key)}
	}
	return "", failure
}
