package helmrelease

import (
	"context"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth.dev/berth/internal/packaging/cluster/kube"
)

// berthOwner replaces helmOwner in the label of a record that is set aside.
const berthOwner = "berth"

// SetAside hides the records from Helm, which finds them by a label. Nothing else
// in them changes, so to put the label back gives the release back.
func (r Records) SetAside(ctx context.Context, client *kube.Client) error {
	secrets, err := r.list(ctx, client, helmOwner)
	if err != nil {
		return err
	}
	// The latest goes last. After a crash it still tells the truth about the release.
	sortOldestFirst(secrets)
	for i := range secrets {
		_, err := client.Label(ctx, kube.RefOf(&secrets[i]), map[string]*string{ownerLabel: new(berthOwner)})
		if err != nil && !apierrors.IsNotFound(err) {
			return fmt.Errorf("setting aside the records of the Helm release %s: %w", r, err)
		}
	}
	return nil
}

// DeleteSetAside deletes the records that were set aside. They hold the release's
// values, and their names would keep Helm from installing it again.
func (r Records) DeleteSetAside(ctx context.Context, client *kube.Client) error {
	secrets, err := r.list(ctx, client, berthOwner)
	if err != nil {
		return err
	}
	for i := range secrets {
		_, err := client.Delete(ctx, kube.RefOf(&secrets[i]), metav1.Preconditions{UID: new(secrets[i].GetUID())})
		if err != nil {
			return fmt.Errorf("deleting the records of the Helm release %s: %w", r, err)
		}
	}
	return nil
}
