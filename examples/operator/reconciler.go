package main

import (
	"context"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	sitesv1 "example.com/sites/api/v1"
)

// reconciler keeps a Deployment for each Site.
type reconciler struct{ client.Client }

func (r *reconciler) Reconcile(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
	site := &sitesv1.SiteObject{}
	if err := r.Get(ctx, request.NamespacedName, site); err != nil {
		// A deleted Site's Deployment goes with it, by its owner reference.
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	deployment := &appsv1.Deployment{ObjectMeta: metav1.ObjectMeta{Namespace: site.Namespace, Name: site.Name}}
	_, err := ctrl.CreateOrUpdate(ctx, r.Client, deployment, func() error {
		if err := shape(deployment, site); err != nil {
			return err
		}
		return ctrl.SetControllerReference(site, deployment, r.Scheme())
	})
	if err != nil {
		return ctrl.Result{}, err
	}

	// A patch sends only what changed, so it keeps the fields that this build does not know.
	unchanged := site.DeepCopy()
	site.Status = &sitesv1.SiteStatus{
		ObservedGeneration: site.Generation,
		ReadyReplicas:      deployment.Status.ReadyReplicas,
	}
	return ctrl.Result{}, r.Status().Patch(ctx, site, client.MergeFrom(unchanged))
}

// shape sets the fields that a Site decides, and leaves the server's defaults alone.
func shape(deployment *appsv1.Deployment, site *sitesv1.SiteObject) error {
	labels := map[string]string{"sites.example.com/site": site.Name}
	deployment.Spec.Selector = &metav1.LabelSelector{MatchLabels: labels}
	deployment.Spec.Template.Labels = labels
	if site.Spec != nil && site.Spec.Replicas != nil {
		deployment.Spec.Replicas = site.Spec.Replicas
	}

	pod := &deployment.Spec.Template.Spec
	if len(pod.Containers) == 0 {
		pod.Containers = []corev1.Container{{Name: "web"}}
	}
	web := &pod.Containers[0]
	web.Image = site.Spec.GetImage()
	web.Resources.Limits = corev1.ResourceList{}
	for name, limit := range site.Spec.GetLimits() {
		var quantity resource.Quantity
		if err := sitesv1.ToKubernetes(limit, &quantity); err != nil {
			return err
		}
		web.Resources.Limits[corev1.ResourceName(name)] = quantity
	}
	return nil
}
