package signature

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"

	"berth.dev/berth/internal/base/yamldoc"
)

// keyring holds public keys by kind.
type keyring struct {
	cosign []cosignKey
	pgp    []pgpKey
	ssh    []sshKey
}

func (k *keyring) count() int { return len(k.cosign) + len(k.pgp) + len(k.ssh) }

// TrustKeys trusts every public key in some files, which are named as the keys
// of a Secret are. It also returns the names of the files that hold none.
// No error quotes a file, since a private key may have been put there by mistake.
func TrustKeys(origin string, files map[string][]byte) (trust *Trust, unused []string, err error) {
	trust = &Trust{origin: origin}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		before := trust.keys.count()
		if err := trust.keys.add(name, files[name]); err != nil {
			return nil, nil, fmt.Errorf("%s: %s: %w", origin, name, err)
		}
		if trust.keys.count() == before {
			unused = append(unused, name)
		}
	}
	if trust.keys.count() == 0 {
		return nil, nil, fmt.Errorf("%s holds no public key; put in it a cosign.pub, the output of `gpg --export --armor`, or an ssh .pub file", origin)
	}
	return trust, unused, nil
}

// armoredBlock matches a block of PEM or of PGP's armor, even one that follows another with no line end between.
var armoredBlock = regexp.MustCompile(`(?s)-----BEGIN ([A-Z0-9 ]+)-----.*?-----END [A-Z0-9 ]+-----`)

var indentation = regexp.MustCompile(`(?m)^[ \t]+`)

func (k *keyring) add(name string, file []byte) error {
	// `gpg --export` without --armor writes the binary keyring that Helm reads.
	if k.addBinaryPGP(name, file) {
		return nil
	}
	text, err := yamldoc.Text(file)
	if err != nil {
		return errors.New("it is neither text nor a PGP keyring; export keys with `gpg --export --armor`")
	}
	text = indentation.ReplaceAll(text, nil)
	for _, block := range armoredBlock.FindAllSubmatch(text, -1) {
		if err := k.addBlock(name, string(block[1]), block[0]); err != nil {
			return err
		}
	}
	rest := armoredBlock.ReplaceAll(text, []byte("\n"))
	if bytes.Contains(rest, []byte("-----BEGIN ")) {
		return errors.New("a key lacks its END line")
	}
	for line := range bytes.Lines(rest) {
		if err := k.addSSH(name, string(line)); err != nil {
			return err
		}
	}
	return nil
}

// addBlock passes over what is no public key. `cosign generate-key-pair` keeps the private one in the same Secret.
func (k *keyring) addBlock(name, blockType string, block []byte) error {
	switch blockType {
	case "PGP PUBLIC KEY BLOCK":
		return k.addArmoredPGP(name, block)
	case "PUBLIC KEY", "RSA PUBLIC KEY":
		return k.addCosign(name, block)
	}
	return nil
}
