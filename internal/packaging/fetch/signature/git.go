package signature

import (
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/ProtonMail/go-crypto/openpgp/armor"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/object"
)

func gitObject(kind plumbing.ObjectType, text []byte) *plumbing.MemoryObject {
	encoded := &plumbing.MemoryObject{}
	encoded.SetType(kind)
	_, _ = encoded.Write(text)
	return encoded
}

func (t *Trust) verifyCommit(subject Subject, text []byte, now time.Time) (string, *Failure) {
	var commit object.Commit
	if commit.Decode(gitObject(plumbing.CommitObject, text)) != nil {
		return "", malformed("the commit")
	}
	if commit.PGPSignature == "" {
		return "", missing(subject)
	}
	signer, failure := t.verifyGit(commit.EncodeWithoutSignature, commit.PGPSignature, now)
	if failure != nil {
		return "", failure
	}
	if commit.Hash.String() != subject.Revision {
		return "", otherContent(signer, "commit "+commit.Hash.String(), "commit "+subject.Revision)
	}
	return signer, nil
}

func (t *Trust) verifyTag(subject Subject, text []byte, now time.Time) (string, *Failure) {
	var tag object.Tag
	if tag.Decode(gitObject(plumbing.TagObject, text)) != nil {
		return "", malformed("the tag")
	}
	if tag.PGPSignature == "" {
		return "", missing(subject)
	}
	signer, failure := t.verifyGit(tag.EncodeWithoutSignature, tag.PGPSignature, now)
	if failure != nil {
		return "", failure
	}
	pinnedByHash := tag.Hash.String() == subject.Revision
	// The name counts too, or whoever can push could offer an old release under a new version's tag.
	isTheOneAskedFor := tag.Name == subject.Tag && tag.Target.String() == subject.Revision
	if !pinnedByHash && !isTheOneAskedFor {
		signed := fmt.Sprintf("tag %s at %s", tag.Name, tag.Target)
		return "", otherContent(signer, signed, fmt.Sprintf("tag %s at %s", subject.Tag, subject.Revision))
	}
	return signer, nil
}

// verifyGit checks the signature of an object. go-git calls it a PGP signature whatever its kind.
func (t *Trust) verifyGit(encodeUnsigned func(plumbing.EncodedObject) error, armored string, now time.Time) (string, *Failure) {
	unsigned := &plumbing.MemoryObject{}
	if encodeUnsigned(unsigned) != nil {
		return "", malformed("the signed object")
	}
	// Neither call can fail on an object in memory.
	reader, _ := unsigned.Reader()
	signed, _ := io.ReadAll(reader)

	if strings.HasPrefix(armored, "-----BEGIN SSH SIGNATURE-----") {
		return t.verifySSH(signed, []byte(armored), now)
	}
	if !strings.HasPrefix(armored, "-----BEGIN PGP ") {
		return "", &Failure{Wrong, "it is neither a PGP nor an SSH signature, and berth checks no other kind for git"}
	}
	block, err := armor.Decode(strings.NewReader(armored))
	if err != nil {
		return "", malformed("the PGP signature")
	}
	return t.verifyPGP(signed, block.Body, now)
}
