package generated

import (
	"reflect"
	"slices"
)

// standIn returns the text from the cluster that replaces a transformation's result, or nil.
func (p *Pass) standIn(id callID, arguments []reflect.Value) *Value {
	hasFunction := func(kept Value) bool { return kept.Function == id.name }
	if len(p.plan) == 0 && !slices.ContainsFunc(p.request.Kept, hasFunction) {
		return nil
	}
	used := Value{Function: id.name, Arguments: digestOf(arguments), FromCluster: true}
	used.Repeat = p.nextID(id.name + used.Arguments).number
	for _, kept := range p.request.Kept {
		if !hasFunction(kept) || kept.Arguments != used.Arguments {
			continue
		}
		if used.Parts == nil || kept.Repeat == used.Repeat {
			used.Parts = kept.Parts
		}
		if kept.Repeat == used.Repeat {
			break
		}
	}
	if planned := p.plan[id]; planned != nil {
		used.Parts = planned.Parts
	}
	if used.Parts == nil {
		return nil
	}
	p.standIns = append(p.standIns, used)
	return &used
}

// pinFunction is the Function of a stand-in for a whole field. It is the last
// resort for a live value that a template made from a draw in an unknown way.
const pinFunction = "field"

// pin puts live fields in the place of those that still render as they did when they were taken over.
func (s *settler) pin(pass *Pass) error {
	pinned := map[string][]byte{}
	for _, kept := range s.request.Kept {
		if kept.Function == pinFunction {
			pinned[kept.Arguments] = kept.Parts[0]
		}
	}
	if len(pinned)+len(s.pins) == 0 {
		return nil
	}
	pass.stream = slices.Clone(objectsOf(pass.stream))
	for i, doc := range pass.stream {
		if !IsSecret(doc) {
			continue
		}
		for _, field := range pass.fieldsOf(doc, s.namespace) {
			digest := digestOf([]reflect.Value{reflect.ValueOf(field.Field), reflect.ValueOf(field.text)})
			text := pinned[digest]
			if live, isNew := s.pins[field.Field]; isNew {
				text = []byte(live)
			}
			if text == nil {
				continue
			}
			changed, err := withField(pass.stream[i], field.Key, text)
			if err != nil {
				return err
			}
			pass.stream[i] = changed
			pass.standIns = append(pass.standIns, Value{Function: pinFunction, Arguments: digest, Parts: [][]byte{text}, FromCluster: true})
		}
	}
	return nil
}
