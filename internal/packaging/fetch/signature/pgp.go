package signature

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/ProtonMail/go-crypto/openpgp"
	pgperrors "github.com/ProtonMail/go-crypto/openpgp/errors"
	"github.com/ProtonMail/go-crypto/openpgp/packet"
)

type pgpKey struct {
	// file is the key of the Secret that holds it.
	file   string
	entity *openpgp.Entity
}

func (k pgpKey) String() string {
	described := fmt.Sprintf("PGP key %X", k.entity.PrimaryKey.Fingerprint)
	if owner := k.entity.PrimaryIdentity(); owner != nil {
		described += " of " + owner.Name
	}
	return fmt.Sprintf("%s (%s)", k.file, described)
}

func (k *keyring) addPGP(file string, entities openpgp.EntityList) {
	for _, entity := range entities {
		k.pgp = append(k.pgp, pgpKey{file: file, entity: entity})
	}
}

func (k *keyring) addBinaryPGP(file string, data []byte) bool {
	entities, err := openpgp.ReadKeyRing(bytes.NewReader(data))
	if err != nil || len(entities) == 0 {
		return false
	}
	k.addPGP(file, entities)
	return true
}

func (k *keyring) addArmoredPGP(file string, block []byte) error {
	entities, err := openpgp.ReadArmoredKeyRing(bytes.NewReader(block))
	if err != nil {
		return errors.New("a PGP public key is damaged, or of a type that is not supported")
	}
	k.addPGP(file, entities)
	return nil
}

// verifyPGP checks a detached signature, without its armor. A key must be valid
// now, and not only when it signed, since a signer can state any time.
func (t *Trust) verifyPGP(signed []byte, signature io.Reader, now time.Time) (string, *Failure) {
	packets, err := io.ReadAll(signature)
	if err != nil {
		return "", malformed("the PGP signature")
	}
	config := &packet.Config{Time: func() time.Time { return now }}
	var signer string
	failure := t.noKeyMatches("PGP", len(t.keys.pgp))
	// Each copy of a key is tried, so that a revoked one wins wherever it stands, and a renewed one over its older self.
	for _, key := range t.keys.pgp {
		_, err := openpgp.CheckDetachedSignature(openpgp.EntityList{key.entity}, bytes.NewReader(signed), bytes.NewReader(packets), config)
		switch {
		case err == nil:
			signer = key.String()
		case errors.Is(err, pgperrors.ErrKeyRevoked):
			return "", &Failure{Wrong, fmt.Sprintf("it was made by %s, which is revoked", key)}
		case errors.Is(err, pgperrors.ErrKeyExpired):
			failure = &Failure{Expired, fmt.Sprintf("it was made by %s, which is past its end date; if that was extended, export the key again", key)}
		case errors.Is(err, pgperrors.ErrSignatureExpired):
			failure = &Failure{Expired, fmt.Sprintf("%s made it for a limited time, or with a clock that is ahead", key)}
		}
	}
	if signer == "" {
		return "", failure
	}
	return signer, nil
}
