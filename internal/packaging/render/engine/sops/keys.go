package sops

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"

	"filippo.io/age"
	agearmor "filippo.io/age/armor"
	"github.com/ProtonMail/go-crypto/openpgp"
	pgparmor "github.com/ProtonMail/go-crypto/openpgp/armor"
)

// maxDataKeySize is generous: a data key has 32 bytes, and a share of one 33.
const maxDataKeySize = 64

// keyring holds private keys. The libraries' errors can quote a key, so none is passed on.
type keyring struct {
	age []age.Identity
	pgp openpgp.EntityList
}

func (k *keyring) addAge(text []byte) error {
	identities, err := age.ParseIdentities(bytes.NewReader(text))
	if err != nil {
		return errors.New("it is not a file of age identities, as age-keygen writes")
	}
	k.age = append(k.age, identities...)
	return nil
}

func (k *keyring) addPGP(text []byte) error {
	const header = "-----BEGIN PGP PRIVATE KEY BLOCK-----"
	notKeys := errors.New("it is not a PGP private key, as `gpg --armor --export-secret-keys` writes")
	blocks := strings.Split(string(text), header)[1:]
	if len(blocks) == 0 {
		return notKeys
	}
	for _, block := range blocks {
		entities, err := openpgp.ReadArmoredKeyRing(strings.NewReader(header + block))
		if err != nil {
			return notKeys
		}
		for _, key := range entities.DecryptionKeys() {
			if key.PrivateKey.Encrypted {
				return errors.New("the PGP key has a passphrase; export a copy without one")
			}
		}
		k.pgp = append(k.pgp, entities...)
	}
	return nil
}

// dataKey recovers the key that a file's values are encrypted with.
func (k *keyring) dataKey(meta metadata) ([]byte, error) {
	groups := meta.KeyGroups
	if len(groups) == 0 {
		groups = []keyGroup{meta.keyGroup}
	}
	var shares [][]byte
	var missing []string
	for _, group := range groups {
		if share, ok := k.open(group); ok {
			shares = append(shares, share)
		} else {
			missing = append(missing, group.recipients())
		}
	}
	switch needed := min(len(groups), cmp.Or(max(meta.ShamirThreshold, 0), len(groups))); {
	case len(shares) < needed && len(groups) == 1:
		return nil, fmt.Errorf("none of the private keys opens it; it is encrypted for %s", missing[0])
	case len(shares) < needed:
		return nil, fmt.Errorf("it needs keys from %d groups, and the private keys open %d; the others are for %s",
			needed, len(shares), strings.Join(missing, "; "))
	case len(groups) == 1:
		return shares[0], nil
	}
	return combineShares(shares)
}

func (k *keyring) open(group keyGroup) ([]byte, bool) {
	for _, recipient := range group.Age {
		if plain, err := age.Decrypt(agearmor.NewReader(strings.NewReader(recipient.Enc)), k.age...); err == nil {
			if key, err := io.ReadAll(io.LimitReader(plain, maxDataKeySize)); err == nil {
				return key, true
			}
		}
	}
	for _, recipient := range group.PGP {
		if key, err := k.openPGP(recipient.Enc); err == nil {
			return key, true
		}
	}
	return nil, false
}

func (k *keyring) openPGP(armored string) ([]byte, error) {
	block, err := pgparmor.Decode(strings.NewReader(armored))
	if err != nil {
		return nil, err
	}
	message, err := openpgp.ReadMessage(block.Body, k.pgp, nil, nil)
	if err != nil {
		return nil, err
	}
	return io.ReadAll(io.LimitReader(message.UnverifiedBody, maxDataKeySize))
}

func (g keyGroup) recipients() string {
	var names []string
	for _, recipient := range g.Age {
		names = append(names, recipient.Recipient)
	}
	for _, recipient := range g.PGP {
		names = append(names, "PGP key "+recipient.FP)
	}
	return cmp.Or(strings.Join(names, ", "), "a key service, and berth reads only age and PGP keys")
}
