package generated

import (
	"crypto/rand"
	"errors"
	"maps"
	"slices"
	"time"

	"berth.dev/berth/internal/base/manifest"
	"berth.dev/berth/internal/packaging/render/facts"
)

// Templates are what Settle runs.
type Templates struct {
	// Render runs them once, with the pass's Functions.
	Render func(*Pass) (manifest.Stream, error)
	// Namespace is that of a Secret that names none.
	Namespace string
	// Repeatable says that the caller will use Pass.Again, so draws are watched even if none is kept.
	Repeatable bool
}

// Result is the pass that counts.
type Result struct {
	Pass   *Pass
	Stream manifest.Stream
	// Values are to be kept for the next render.
	Values []Value
	// New counts those that were neither kept nor in the cluster, and that nobody asked to regenerate.
	New      int
	Warnings []string
}

// settler is the state of one call of Settle.
type settler struct {
	request   Request
	render    func(*Pass) (manifest.Stream, error)
	namespace string
	cluster   *facts.Inquiry
	now       time.Time

	probes int
	// keyless has the authorities whose live or kept certificate has no key, and which must sign.
	keyless map[callID]bool
	// hidden has the authorities that sign certificates, and appear in no object themselves.
	hidden map[callID]bool
	// pins has the live fields that stand in for rendered ones.
	pins     map[Field]string
	warnings []string
}

// mostAttempts bounds how often a render starts over because kept values changed which calls it makes.
const mostAttempts = 8

// Settle renders so that each draw that reaches a Secret gets its kept value.
// If that leaves a question to the cluster open, the result is provisional.
func Settle(templates Templates, request Request, cluster *facts.Inquiry, now time.Time) (Result, error) {
	s := &settler{
		request: request, render: templates.Render, namespace: templates.Namespace, cluster: cluster, now: now,
		keyless: map[callID]bool{}, pins: map[Field]string{},
	}
	if !request.Keep {
		pass := s.newPass(nil)
		pass.isPlain = !templates.Repeatable
		err := s.run(pass)
		return Result{Pass: pass, Stream: pass.stream}, err
	}
	pass, err := s.sketch(nil, nil)
	if err != nil {
		return Result{}, err
	}
	for range mostAttempts {
		if len(pass.calls) == 0 || len(cluster.Open()) > 0 {
			return Result{Pass: pass, Stream: pass.stream}, nil
		}
		l := s.locate(pass)
		s.hidden = hiddenAuthorities(pass)
		matched := match(l, request.Kept)
		last, err := s.handOut(l, matched)
		switch {
		case last.keyless != nil:
			s.keyless[last.keyless.id] = true
		case err != nil:
			return Result{}, err
		case sameDraws(pass, last):
			return s.result(l, matched, last), nil
		default:
			pass = last
		}
	}
	return Result{}, errors.New("the number of random values that the templates draw keeps changing with those values, so none can be kept; give them as values")
}

func (s *settler) newPass(next plan) *Pass {
	return &Pass{
		request: s.request, now: s.now, plan: next, hidden: s.hidden,
		renewed: map[renewal]*Value{}, counts: map[string]int{}, tokens: newTokenIndex(),
	}
}

func (s *settler) run(pass *Pass) (err error) {
	pass.stream, err = s.render(pass)
	return err
}

func (s *settler) warn(warning string) {
	if !slices.Contains(s.warnings, warning) {
		s.warnings = append(s.warnings, warning)
	}
}

// handOut returns the pass in which the located draws have their kept or live values.
func (s *settler) handOut(l *layout, matched map[*call]*Value) (*Pass, error) {
	own := planOf(l.pass)
	next := maps.Clone(own)
	for _, draw := range l.pass.draws {
		switch {
		case s.keyless[draw.id] && draw.value.Partial:
			delete(next, draw.id)
		case s.keyless[draw.id]:
		case matched[draw] != nil:
			next[draw.id] = matched[draw]
		case draw.value.Serial != "" || draw.value.FromCluster:
			// An earlier attempt gave this call a value that belongs to another.
			delete(next, draw.id)
		}
	}
	adopted := s.adoptSecrets(l, matched, next)
	if len(s.cluster.Open()) > 0 {
		return l.pass, nil
	}
	for twin, original := range l.twins() {
		next[twin.id] = next[original.id]
	}
	last := l.pass
	var err error
	hasSketch := slices.ContainsFunc(last.draws, func(draw *call) bool { return draw.value.isSketch })
	if hasSketch || !maps.Equal(next, own) || len(s.pins) > 0 {
		last, err = s.runPlan(next)
	}
	mayHaveChecksums := adopted || s.request.Running
	if err != nil || !mayHaveChecksums || !sameDraws(l.pass, last) {
		return last, err
	}
	checksums := s.adoptChecksums(l, last)
	if checksums == nil {
		return last, nil
	}
	next = planOf(last)
	maps.Copy(next, checksums)
	return s.runPlan(next)
}

// runPlan returns a pass that hands out the planned values.
func (s *settler) runPlan(next plan) (*Pass, error) {
	pass := s.newPass(next)
	if err := s.run(pass); err != nil {
		return pass, err
	}
	// A stand-in is planned for one call, but later renders find it by its
	// arguments, which a twin has too. This render must come out as those will.
	if slices.ContainsFunc(pass.calls, func(made *call) bool { return !made.isDraw() && next[made.id] != nil }) {
		s.request.Kept = slices.Concat(pass.standIns, s.request.Kept)
		return s.runPlan(planOf(pass))
	}
	return pass, s.pin(pass)
}

func sameDraws(a, b *Pass) bool {
	return slices.EqualFunc(a.draws, b.draws, func(x, y *call) bool { return x.id == y.id })
}

// result gathers what the last pass used and must be kept.
func (s *settler) result(l *layout, matched map[*call]*Value, last *Pass) Result {
	result := Result{Pass: last, Stream: last.stream, Warnings: s.warnings}
	for i, located := range l.pass.draws {
		if l.places[located] == nil {
			continue
		}
		value := *last.draws[i].value
		value.Places = l.places[located]
		value.Idle = false
		value.Serial = rand.Text()
		if kept := matched[located]; kept != nil {
			value.Serial = kept.Serial
		} else if !value.FromCluster && !s.request.Regenerate.Holds(value) && !s.hidden[located.id] {
			result.New++
		}
		result.Values = append(result.Values, value)
	}
	result.Values = append(result.Values, last.standIns...)
	return result
}
