package signature

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/ProtonMail/go-crypto/openpgp/clearsign"
	"helm.sh/helm/v4/pkg/provenance"
)

// verifyProvenance checks a .prov file. Helm's own Verify wants the whole archive
// in memory and a keyring on disk, so only its parser is used.
func (t *Trust) verifyProvenance(subject Subject, text []byte, now time.Time) (string, *Failure) {
	block, _ := clearsign.Decode(text)
	if block == nil {
		return "", malformed("the .prov file")
	}
	signer, failure := t.verifyPGP(block.Bytes, block.ArmoredSignature.Body, now)
	if failure != nil {
		return "", failure
	}
	var chart struct {
		Name    string `json:"name"`
		Version string `json:"version"`
	}
	var sums provenance.SumCollection
	if provenance.ParseMessageBlock(block.Plaintext, &chart, &sums) != nil {
		return "", malformed("the .prov file")
	}
	checksums := slices.Sorted(maps.Values(sums.Files))
	// The index is not signed, so it could offer one signed chart as another.
	sameChart := chart.Name == subject.Chart && chart.Version == subject.Version
	if !sameChart || !slices.Contains(checksums, subject.Revision) {
		signed := fmt.Sprintf("%s %s with the checksum %s", chart.Name, chart.Version, strings.Join(checksums, ", "))
		return "", otherContent(signer, signed, fmt.Sprintf("%s %s with %s", subject.Chart, subject.Version, subject.Revision))
	}
	return signer, nil
}
