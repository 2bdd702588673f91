package signature

import (
	"bytes"
	"crypto"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/sigstore/sigstore/pkg/cryptoutils"
	sigstore "github.com/sigstore/sigstore/pkg/signature"
	"github.com/sigstore/sigstore/pkg/signature/payload"

	"berth.dev/berth/internal/base/yamldoc"
)

// PrivateKey signs as `cosign sign --key` does, without a transparency log.
type PrivateKey struct {
	signer sigstore.Signer
	// public trusts this key alone.
	public *Trust
}

// ParsePrivateKey reads the file that `cosign generate-key-pair` writes, or any
// PEM private key. password is called only if the key is encrypted.
func ParsePrivateKey(file []byte, password func() ([]byte, error)) (*PrivateKey, error) {
	text, err := yamldoc.Text(file)
	if err != nil || !bytes.Contains(text, []byte("PRIVATE KEY-----")) {
		return nil, errors.New("it is not a private key in PEM format; make one with `cosign generate-key-pair`")
	}
	private, err := cryptoutils.UnmarshalPEMToPrivateKey(text, func(bool) ([]byte, error) {
		typed, err := password()
		// The library takes nil to mean that the key is not encrypted, and cosign allows an empty password.
		return append([]byte{}, typed...), err
	})
	if err != nil {
		return nil, fmt.Errorf("opening the private key: %w", err)
	}
	signer, err := sigstore.LoadSigner(private, crypto.SHA256)
	if err != nil {
		return nil, err
	}
	public, err := signer.PublicKey()
	if err != nil {
		return nil, err
	}
	key := &PrivateKey{signer: signer, public: &Trust{}}
	return key, key.public.keys.addCosignKey("", public)
}

// Sign returns a layer for the .sig tag of the manifest with this digest.
func (k *PrivateKey) Sign(repository, digest string) (Signature, error) {
	claim, err := json.Marshal(payload.SimpleContainerImage{Critical: payload.Critical{
		Identity: payload.Identity{DockerReference: repository},
		Image:    payload.Image{DockerManifestDigest: digest},
		Type:     payload.CosignSignatureType,
	}})
	if err != nil {
		return Signature{}, err
	}
	signature, err := k.signer.SignMessage(bytes.NewReader(claim))
	if err != nil {
		return Signature{}, err
	}
	annotations := map[string]string{signatureAnnotation: base64.StdEncoding.EncodeToString(signature)}
	return Signature{Format: CosignSimple, Data: claim, Annotations: annotations}, nil
}

// HasSigned says whether one of the signatures is this key's, for this digest.
func (k *PrivateKey) HasSigned(digest string, signatures []Signature) bool {
	_, err := k.public.Verify(Subject{Revision: digest}, signatures, time.Now())
	return err == nil
}
