package pipeline

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"berth.dev/berth/internal/packaging/cluster/kube"
	"berth.dev/berth/internal/packaging/render"
)

// concurrentQuestions bounds the requests in flight for one render.
const concurrentQuestions = 8

// LookupError is a failure to ask the cluster. Unlike a template's error, it may pass.
type LookupError struct{ error }

// answer asks the App's cluster, as the App's identity, and adds the answers to the inputs.
func (b *Build) answer(ctx context.Context, questions []render.Question) error {
	if b.Inputs.Answers == nil {
		b.Inputs.Answers = render.Answers{}
	}
	target := b.request.Target
	var mu sync.Mutex
	var group errgroup.Group
	group.SetLimit(concurrentQuestions)
	for _, question := range questions {
		group.Go(func() error {
			answer, err := ask(ctx, target.Client, question)
			if err != nil {
				// A template may have made the question from a Secret.
				return &LookupError{errors.New(target.Mask(fmt.Sprintf("looking up a %s: %v", question.Kind, err)))}
			}
			mu.Lock()
			defer mu.Unlock()
			b.Inputs.Answers[question] = answer
			return nil
		})
	}
	return group.Wait()
}

// ask returns a lasting refusal as an answer, for the template to fail with, and a passing fault as an error.
func ask(ctx context.Context, client *kube.Client, question render.Question) (render.Answer, error) {
	object, err := lookUp(ctx, client, question)
	refused := errors.Is(err, kube.ErrNotServed) || apierrors.IsForbidden(err) || apierrors.IsBadRequest(err) || apierrors.IsMethodNotSupported(err)
	if refused {
		return render.Answer{Error: err.Error()}, nil
	}
	return render.Answer{Object: object}, err
}

// lookUp returns the JSON of an object or a list, or nil if it is not there.
func lookUp(ctx context.Context, client *kube.Client, question render.Question) ([]byte, error) {
	resource, err := client.Resource(ctx, schema.FromAPIVersionAndKind(question.APIVersion, question.Kind))
	if err != nil {
		return nil, err
	}
	namespace := question.Namespace
	if !resource.Namespaced {
		namespace = ""
	}
	if question.Name == "" {
		items, err := client.List(ctx, resource, namespace, "")
		if err != nil {
			return nil, err
		}
		list := unstructured.UnstructuredList{Items: items}
		list.SetAPIVersion(question.APIVersion)
		list.SetKind(question.Kind + "List")
		return list.MarshalJSON()
	}
	// Helm's request for a namespaced object with no namespace finds nothing.
	if resource.Namespaced && namespace == "" {
		return nil, nil
	}
	object, err := client.Get(ctx, kube.Ref{APIVersion: question.APIVersion, Kind: question.Kind, Namespace: namespace, Name: question.Name})
	if object == nil {
		return nil, err
	}
	return object.MarshalJSON()
}
