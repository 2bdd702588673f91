// Package pullsecret gives an image or bundle fetch that names no Secret an
// empty one, which secretgen-controller fills with the registry credentials
// that are exported to the namespace.
package pullsecret

import (
	"context"
	"fmt"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	"berth.dev/berth/internal/packaging/references"
)

// Annotation asks secretgen-controller to fill a Secret.
const Annotation = "secretgen.carvel.dev/image-pull-secret"

// Assign returns fetches with the Secret OWNER-fetch-N for each image and
// bundle that has no credentials, and the names of those Secrets.
func Assign(owner string, fetches []kappctrl.Fetch) (assigned []kappctrl.Fetch, names []string) {
	assigned = slices.Clone(fetches)
	for i, fetch := range fetches {
		name := owner + "-fetch-" + strconv.Itoa(i)
		if !fetch.TakesPullSecret() || len(name) > validation.DNS1123SubdomainMaxLength {
			continue
		}
		assigned[i] = *fetch.DeepCopy()
		if ref := references.CredentialsOf(&assigned[i]); *ref == nil || (*ref).Name == "" {
			*ref = &kappctrl.Ref{Name: name}
			names = append(names, name)
		}
	}
	return assigned, names
}

// Create makes those of the Secrets that do not exist, to be collected with
// owner. It never changes one that does. c reads from a cache of metadata.
func Create(ctx context.Context, c client.Client, owner client.Object, names []string) error {
	for _, name := range names {
		existing := &metav1.PartialObjectMetadata{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Secret"}}
		err := c.Get(ctx, types.NamespacedName{Namespace: owner.GetNamespace(), Name: name}, existing)
		if apierrors.IsNotFound(err) {
			err = client.IgnoreAlreadyExists(create(ctx, c, owner, name))
		}
		if err != nil {
			return fmt.Errorf("creating the pull Secret %s/%s: %w", owner.GetNamespace(), name, err)
		}
	}
	return nil
}

func create(ctx context.Context, c client.Client, owner client.Object, name string) error {
	secret := &corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{Namespace: owner.GetNamespace(), Name: name, Annotations: map[string]string{Annotation: ""}},
		Type:       corev1.SecretTypeDockerConfigJson,
		Data:       map[string][]byte{corev1.DockerConfigJsonKey: []byte(`{"auths":{}}`)},
	}
	if err := controllerutil.SetOwnerReference(owner, secret, c.Scheme()); err != nil {
		return err
	}
	// Waiting to see the write would start a cache of every Secret's body.
	return c.Create(ctx, secret, client.DisableReadYourWritesConsistency)
}
