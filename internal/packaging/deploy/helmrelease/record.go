package helmrelease

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/base64"
	"fmt"
	"io"
	"maps"
	"slices"
	"sort"

	release "helm.sh/helm/v4/pkg/release/v1"
	releaseutil "helm.sh/helm/v4/pkg/release/v1/util"
	"helm.sh/helm/v4/pkg/storage/driver"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"

	"berth.dev/berth/internal/base/manifest"
	"berth.dev/berth/internal/packaging/cluster/kube"
)

// maxInflated bounds a record, which Helm's library would inflate to any size.
const maxInflated = 64 << 20

// readRecord returns the release in one of Helm's Secrets, and the objects of its manifest.
// Its errors quote nothing, since a record holds the release's values.
func readRecord(object *unstructured.Unstructured) (*release.Release, manifest.Stream, error) {
	damaged := func(fault string) error {
		return fmt.Errorf("the Helm release record %s is damaged: %s; restore it, or delete it to go by the record before it", kube.RefOf(object), fault)
	}
	var secret corev1.Secret
	if runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &secret) != nil {
		return nil, nil, damaged("it is no Secret")
	}
	if inflatesTooFar(secret.Data["release"]) {
		return nil, nil, damaged(fmt.Sprintf("it holds more than %d MiB", maxInflated>>20))
	}
	decoded, err := driver.NewSecrets(oneSecret{secret: &secret}).Get(secret.Name)
	record, isRelease := decoded.(*release.Release)
	if err != nil || !isRelease {
		return nil, nil, damaged("Helm's library cannot read it")
	}
	if record.Info == nil || record.Chart == nil || record.Chart.Metadata == nil {
		return nil, nil, damaged("it lacks its status or its chart")
	}
	objects, err := objectsIn(record.Manifest)
	if err != nil {
		return nil, nil, damaged("its manifest is not valid YAML")
	}
	return record, objects, nil
}

// oneSecret gives Helm's storage driver a Secret that has been read already. The driver's Get calls nothing else.
type oneSecret struct {
	corev1client.SecretInterface
	secret *corev1.Secret
}

func (o oneSecret) Get(context.Context, string, metav1.GetOptions) (*corev1.Secret, error) {
	return o.secret, nil
}

func inflatesTooFar(encoded []byte) bool {
	reader, err := gzip.NewReader(base64.NewDecoder(base64.StdEncoding, bytes.NewReader(encoded)))
	if err != nil {
		return false
	}
	size, _ := io.Copy(io.Discard, io.LimitReader(reader, maxInflated+1))
	return size > maxInflated
}

// objectsIn splits a manifest as Helm does, and returns the objects in it.
func objectsIn(text string) (manifest.Stream, error) {
	docs := releaseutil.SplitManifests(text)
	keys := slices.Collect(maps.Keys(docs))
	sort.Sort(releaseutil.BySplitManifestsOrder(keys))
	var stream manifest.Stream
	for _, key := range keys {
		parsed, err := manifest.Parse([]byte(docs[key] + "\n"))
		if err != nil {
			return nil, err
		}
		stream = append(stream, parsed...)
	}
	flat, err := stream.Flatten()
	return slices.DeleteFunc(flat, func(doc manifest.Document) bool { return !doc.IsObject() }), err
}
