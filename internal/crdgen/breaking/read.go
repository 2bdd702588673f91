package breaking

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	apiextensions "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"berth.dev/berth/internal/base/yamldoc"
	"berth.dev/berth/internal/crdgen"
)

// Read returns the CRDs in a stream of YAML or JSON, such as `kubectl get crd -o yaml`
// prints. It passes over objects of other kinds.
func Read(data []byte) ([]CRD, error) {
	documents, err := yamldoc.Parse(data)
	if err != nil {
		return nil, err
	}
	crds, err := readAll(documents)
	if err == nil && len(crds) == 0 {
		return nil, errors.New("there is no CustomResourceDefinition here; give what `berth crd` or `kubectl get crd NAME -o yaml` printed")
	}
	return crds, err
}

func readAll(nodes []*yaml.Node) ([]CRD, error) {
	var crds []CRD
	for _, node := range nodes {
		kind := yamldoc.Scalar(node, "kind")
		items := yamldoc.Lookup(node, "items")
		switch {
		case kind == "CustomResourceDefinition":
			crd, err := readOne(node)
			if err != nil {
				return nil, &yamldoc.Error{Line: node.Line, Message: err.Error()}
			}
			crds = append(crds, crd)
		case strings.HasSuffix(kind, "List") && items != nil:
			listed, err := readAll(items.Content)
			if err != nil {
				return nil, err
			}
			crds = append(crds, listed...)
		}
	}
	return crds, nil
}

func readOne(node *yaml.Node) (CRD, error) {
	var crd CRD
	if current := apiextensions.SchemeGroupVersion.String(); yamldoc.Scalar(node, "apiVersion") != current {
		return crd, fmt.Errorf("only a CRD of %s can be compared; `kubectl get crd NAME -o yaml` prints one", current)
	}
	text, err := yamldoc.JSON(node)
	if err == nil {
		err = json.Unmarshal(text, &crd)
	}
	if err != nil {
		return crd, fmt.Errorf("this is not a valid CRD: %w", err)
	}
	lacksSchema := func(v version) bool { return v.Schema == nil || v.Schema.OpenAPIV3Schema == nil }
	if len(crd.Spec.Versions) == 0 || slices.ContainsFunc(crd.Spec.Versions, lacksSchema) {
		return crd, fmt.Errorf("the CRD %s needs spec.versions, each with a schema.openAPIV3Schema", crd.Name)
	}
	return crd, nil
}

// FromOutputs returns newly built CRDs as an API server would read them.
func FromOutputs(outputs []crdgen.Output) ([]CRD, error) {
	var built []crdgen.CRD
	for _, output := range outputs {
		built = append(built, output.CRDs...)
	}
	text, err := json.Marshal(built)
	if err != nil {
		return nil, err
	}
	var crds []CRD
	err = json.Unmarshal(text, &crds)
	return crds, err
}
