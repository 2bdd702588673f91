package signature

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"encoding/pem"
	"errors"

	protobundle "github.com/sigstore/protobuf-specs/gen/pb-go/bundle/v1"
	protocommon "github.com/sigstore/protobuf-specs/gen/pb-go/common/v1"
	protorekor "github.com/sigstore/protobuf-specs/gen/pb-go/rekor/v1"
	"github.com/sigstore/sigstore-go/pkg/bundle"
)

// The annotations in which a keyless signature of a .sig tag keeps its proofs.
const (
	certificateAnnotation = "dev.sigstore.cosign/certificate"
	logEntryAnnotation    = "dev.sigstore.cosign/bundle"
	timestampAnnotation   = "dev.sigstore.cosign/rfc3161timestamp"
)

// asBundle rewrites a layer of a .sig tag as a Sigstore bundle, which is all that the library checks.
func asBundle(simple Signature, signature []byte) (*bundle.Bundle, error) {
	leaf, _ := pem.Decode([]byte(simple.Annotations[certificateAnnotation]))
	if leaf == nil {
		return nil, errors.New("the certificate is not PEM")
	}
	entries, err := logEntries(simple.Annotations[logEntryAnnotation])
	if err != nil {
		return nil, err
	}
	timestamps, err := timestampData(simple.Annotations[timestampAnnotation])
	if err != nil {
		return nil, err
	}
	chain := &protocommon.X509CertificateChain{Certificates: []*protocommon.X509Certificate{{RawBytes: leaf.Bytes}}}
	digest := sha256.Sum256(simple.Data)
	return bundle.NewBundle(&protobundle.Bundle{
		// Only this version takes a log's promise in place of a proof, and a .sig tag has no more.
		MediaType: "application/vnd.dev.sigstore.bundle+json;version=0.1",
		VerificationMaterial: &protobundle.VerificationMaterial{
			Content:                   &protobundle.VerificationMaterial_X509CertificateChain{X509CertificateChain: chain},
			TlogEntries:               entries,
			TimestampVerificationData: timestamps,
		},
		Content: &protobundle.Bundle_MessageSignature{MessageSignature: &protocommon.MessageSignature{
			MessageDigest: &protocommon.HashOutput{Algorithm: protocommon.HashAlgorithm_SHA2_256, Digest: digest[:]},
			Signature:     signature,
		}},
	})
}

func logEntries(annotation string) ([]*protorekor.TransparencyLogEntry, error) {
	if annotation == "" {
		return nil, nil
	}
	var promise struct {
		SignedEntryTimestamp []byte
		Payload              struct {
			Body           []byte
			IntegratedTime int64
			LogIndex       int64
			LogID          string
		}
	}
	if err := json.Unmarshal([]byte(annotation), &promise); err != nil {
		return nil, err
	}
	var body struct {
		Kind       string
		APIVersion string
	}
	if err := json.Unmarshal(promise.Payload.Body, &body); err != nil {
		return nil, err
	}
	logID, err := hex.DecodeString(promise.Payload.LogID)
	if err != nil {
		return nil, err
	}
	return []*protorekor.TransparencyLogEntry{{
		LogIndex:          promise.Payload.LogIndex,
		LogId:             &protocommon.LogId{KeyId: logID},
		KindVersion:       &protorekor.KindVersion{Kind: body.Kind, Version: body.APIVersion},
		IntegratedTime:    promise.Payload.IntegratedTime,
		InclusionPromise:  &protorekor.InclusionPromise{SignedEntryTimestamp: promise.SignedEntryTimestamp},
		CanonicalizedBody: promise.Payload.Body,
	}}, nil
}

func timestampData(annotation string) (*protobundle.TimestampVerificationData, error) {
	if annotation == "" {
		return nil, nil
	}
	var stamp struct{ SignedRFC3161Timestamp []byte }
	if err := json.Unmarshal([]byte(annotation), &stamp); err != nil {
		return nil, err
	}
	stamps := []*protocommon.RFC3161SignedTimestamp{{SignedTimestamp: stamp.SignedRFC3161Timestamp}}
	return &protobundle.TimestampVerificationData{Rfc3161Timestamps: stamps}, nil
}
