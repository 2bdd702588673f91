package cluster

import (
	"errors"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	"berth.dev/berth/internal/packaging/references"
)

// ServiceAccount is the kind of the one input of an App that holds no data.
const ServiceAccount references.Kind = "ServiceAccount"

// Identity returns the service account or the kubeconfig Secret that an App acts as.
func Identity(spec kappctrl.Settings) (references.Key, error) {
	if spec.ServiceAccountName != "" {
		return references.Key{Kind: ServiceAccount, Name: spec.ServiceAccountName}, nil
	}
	if spec.Cluster == nil || spec.Cluster.KubeconfigSecretRef == nil || spec.Cluster.KubeconfigSecretRef.Name == "" {
		return references.Key{}, errors.New("set spec.serviceAccountName, or spec.cluster.kubeconfigSecretRef.name: objects are never applied as the controller")
	}
	return references.Key{Kind: references.Secret, Name: spec.Cluster.KubeconfigSecretRef.Name}, nil
}
