package generated

import (
	"bytes"
	"errors"
	"reflect"
	"slices"
	"strconv"
	"time"
)

// renewal names the value that replaces a planned one for some arguments.
type renewal struct {
	planned   *Value
	arguments string
}

var errKeyless = errors.New("the certificate authority has no key")

// draw gives a call its planned value if that still fits, and else a new one.
func (p *Pass) draw(id callID, original reflect.Value, arguments []reflect.Value) []reflect.Value {
	made := p.newCall(id, arguments)
	wanted := renewal{planned: p.plan[id]}
	if made.followsArguments {
		wanted.arguments = digestOf(arguments)
	}
	switch {
	case p.renewed[wanted] != nil:
		made.value = p.renewed[wanted]
	case wanted.planned != nil && p.fits(made, wanted, arguments):
		given := *wanted.planned
		given.Arguments = wanted.arguments
		made.value = &given
	default:
		fresh, err := p.drawAfresh(made, original, arguments)
		if err != nil {
			return []reflect.Value{reflect.Zero(original.Type().Out(0)), reflect.ValueOf(&err).Elem()}
		}
		fresh.Arguments = wanted.arguments
		made.value = fresh
		if wanted.planned != nil {
			p.renewed[wanted] = fresh
		}
	}
	p.record(made)
	p.noteLoop(made, arguments)
	return resultsOf(original.Type(), made.value)
}

func (p *Pass) noteLoop(made *call, arguments []reflect.Value) {
	signature := ""
	if len(made.value.Parts[0]) < shortestToken {
		signature = made.id.name + digestOf(arguments)
	}
	if signature == "" || signature != p.lastShort {
		p.loops++
	}
	p.lastShort = signature
	made.loop = p.loops
}

// fits reports whether a planned value is good for a call.
func (p *Pass) fits(made *call, wanted renewal, arguments []reflect.Value) bool {
	planned := wanted.planned
	isJustTaken := planned.FromCluster && planned.Serial == ""
	switch {
	case planned.isSketch && !p.sketches:
		return false
	case made.id.name == "randInt":
		number, err := strconv.ParseInt(string(planned.Parts[0]), 10, 64)
		return err == nil && arguments[0].Int() <= number && number < arguments[1].Int()
	case planned.FromCluster && !p.isVouchedFor(made, planned, arguments):
		return false
	case isJustTaken:
		return fitsLive(made, planned, arguments)
	case planned.Serial != "" && !planned.Due.IsZero() && !p.now.Before(planned.Due):
		return false
	}
	return planned.Arguments == wanted.arguments
}

func (p *Pass) drawAfresh(made *call, original reflect.Value, arguments []reflect.Value) (*Value, error) {
	const mostTries = 30
	isKeyless := func(source *call) bool { return source.value.Partial }
	if at := slices.IndexFunc(made.sources, isKeyless); at >= 0 && made.family == "certificate" {
		p.keyless = made.sources[at]
		return nil, errKeyless
	}
	fresh := &Value{Function: made.id.name}
	for range mostTries {
		var results []reflect.Value
		if p.sketches {
			results, fresh.isSketch = sketchOf(made.id.name, arguments)
		}
		if !fresh.isSketch {
			results = original.Call(arguments)
		}
		if len(results) > 1 && !results[1].IsNil() {
			return nil, results[1].Interface().(error)
		}
		fresh.Parts = partsOf(results[0])
		// A probe learns nothing from a small number that comes up again.
		if avoid := p.avoid[made.id]; avoid == nil || !bytes.Equal(avoid.Parts[0], fresh.Parts[0]) {
			break
		}
	}
	if len(fresh.Parts) == certificateParts {
		fresh.Due = dueAfter(p.now, lifeOf(fresh.Parts[0]))
	}
	return fresh, nil
}

// dueAfter returns when two thirds of a life have passed, and zero for no life at all.
func dueAfter(start time.Time, life time.Duration) time.Time {
	if life <= 0 {
		return time.Time{}
	}
	return start.Add(life / 3 * 2).UTC().Truncate(time.Second)
}

func partsOf(result reflect.Value) [][]byte {
	if moment, isTime := result.Interface().(time.Time); isTime {
		return [][]byte{moment.AppendFormat(nil, time.RFC3339Nano)}
	}
	if result.CanInt() {
		return [][]byte{strconv.AppendInt(nil, result.Int(), 10)}
	}
	var parts [][]byte
	for _, text := range textsIn(result) {
		parts = append(parts, []byte(text))
	}
	return parts
}

// resultsOf returns a value as a function of the given type would.
func resultsOf(signature reflect.Type, value *Value) []reflect.Value {
	result := reflect.New(signature.Out(0)).Elem()
	switch {
	case result.Type() == reflect.TypeFor[time.Time]():
		// partsOf wrote this text.
		moment, _ := time.Parse(time.RFC3339Nano, string(value.Parts[0]))
		result.Set(reflect.ValueOf(moment))
	case result.CanInt():
		// fits has parsed this number before.
		number, _ := strconv.ParseInt(string(value.Parts[0]), 10, 64)
		result.SetInt(number)
	case result.Kind() == reflect.Struct:
		result.FieldByName("Cert").SetString(string(value.Parts[0]))
		result.FieldByName("Key").SetString(string(value.Parts[1]))
	default:
		result.SetString(string(value.Parts[0]))
	}
	if signature.NumOut() == 1 {
		return []reflect.Value{result}
	}
	return []reflect.Value{result, reflect.Zero(signature.Out(1))}
}
