package local

import (
	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	"berth.dev/berth/internal/packaging/dependency"
)

// Order puts each App after those of the plan that it depends on. It also returns
// the plan in parts, each of which can be rendered once those before it are
// applied. With a cycle there is an error, and still an order.
func (p *Plan) Order() ([]*Plan, error) {
	var resources []*kappctrl.App
	for _, app := range p.Apps {
		resources = append(resources, app.Inputs.App)
	}
	waves, err := dependency.Waves(resources)
	var ordered []*App
	var parts []*Plan
	for _, wave := range waves {
		part := *p
		part.Apps = nil
		for _, i := range wave {
			part.Apps = append(part.Apps, p.Apps[i])
		}
		// The warnings about the files are given once.
		if len(parts) > 0 {
			part.warnings = nil
		}
		parts = append(parts, &part)
		ordered = append(ordered, part.Apps...)
	}
	p.Apps = ordered
	return parts, err
}
