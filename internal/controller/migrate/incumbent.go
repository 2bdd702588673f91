package migrate

import (
	"context"
	"fmt"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

const (
	apiServiceName = "v1alpha1.data.packaging.carvel.dev"
	// Every release of kapp-controller puts this on its Deployment.
	versionAnnotation = "kapp-controller.carvel.dev/version"
	// An APIService whose pods have just gone may hang instead of refusing.
	answerTimeout = 5 * time.Second
)

// incumbent is what remains of kapp-controller itself.
type incumbent struct {
	// apiService is nil once the API server serves the group.
	apiService  *unstructured.Unstructured
	answering   bool
	deployments []appsv1.Deployment
}

func findIncumbent(ctx context.Context, c cluster) (incumbent, error) {
	var found incumbent
	service, err := c.get(ctx, apiServices, apiServiceName)
	if err != nil {
		return found, err
	}
	if service != nil && isAggregated(service) {
		found.apiService, found.answering = service, answers(ctx, c)
	}
	all, err := listAs[appsv1.Deployment](ctx, c, deployments, "")
	for _, deployment := range all {
		if _, ok := deployment.Annotations[versionAnnotation]; ok {
			found.deployments = append(found.deployments, deployment)
		}
	}
	return found, err
}

func isAggregated(service *unstructured.Unstructured) bool {
	name, _, _ := unstructured.NestedString(service.Object, "spec", "service", "name")
	return name != ""
}

func answers(ctx context.Context, c cluster) bool {
	ctx, cancel := context.WithTimeout(ctx, answerTimeout)
	defer cancel()
	_, err := c.Resource(metadatas).Namespace(metav1.NamespaceDefault).List(ctx, metav1.ListOptions{Limit: 1})
	return err == nil
}

// running returns an error while two controllers could end up fighting.
func (i incumbent) running() error {
	for _, deployment := range i.deployments {
		if deployment.Status.Replicas > 0 {
			return fmt.Errorf("kapp-controller is still running: Deployment %s has pods\n  stop it with `%s`",
				key(&deployment), scaleDown(deployment))
		}
	}
	if i.answering {
		return fmt.Errorf("kapp-controller is still running: it answers for the APIService %s\n  stop it, and wait for its pod to go", apiServiceName)
	}
	return nil
}

// mayReturn warns of Deployments that have no pod now but want one.
func (i incumbent) mayReturn() (warnings []string) {
	for _, deployment := range i.deployments {
		if deployment.Status.Replicas == 0 && deployment.Spec.Replicas != nil && *deployment.Spec.Replicas > 0 {
			warnings = append(warnings, fmt.Sprintf("Deployment %s could start kapp-controller again: run `%s`", key(&deployment), scaleDown(deployment)))
		}
	}
	return warnings
}

func scaleDown(deployment appsv1.Deployment) string {
	return fmt.Sprintf("kubectl -n %s scale deployment %s --replicas=0", deployment.Namespace, deployment.Name)
}

func (i incumbent) removeAPIService(c cluster) step {
	if i.apiService == nil {
		return step{}
	}
	return step{"remove the APIService " + apiServiceName, func(ctx context.Context) error {
		return c.delete(ctx, apiServices, i.apiService)
	}}
}
