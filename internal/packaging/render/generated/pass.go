package generated

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"reflect"
	"text/template"
	"time"

	"berth.dev/berth/internal/base/manifest"
)

// callID names a call by its function and the number of earlier calls of that
// function. It holds from pass to pass of one render, and no longer.
type callID struct {
	name   string
	number int
}

// call is a draw, or a transformation of a draw's result.
type call struct {
	function

	id callID
	// order counts the pass's calls before this one.
	order int
	// loop is the same for short draws that follow each other, as when a loop builds a password letter by letter.
	loop int
	// input is the text that a hash or b64enc was given.
	input string
	// sources are the calls whose results are among the arguments.
	sources []*call
	// exact is set when an argument is one such result and nothing more.
	exact *token
	value *Value
}

// draws returns the draws that the call's result was made from, itself among them.
func (c *call) draws() []*call {
	var draws []*call
	c.walk(map[*call]bool{}, func(found *call) {
		if found.isDraw() {
			draws = append(draws, found)
		}
	})
	return draws
}

func (c *call) walk(seen map[*call]bool, visit func(*call)) {
	if seen[c] {
		return
	}
	seen[c] = true
	visit(c)
	for _, source := range c.sources {
		source.walk(seen, visit)
	}
}

// plan says which value each call gets. A draw that has none is made afresh.
type plan map[callID]*Value

// Pass is one run of the templates.
type Pass struct {
	request Request
	now     time.Time
	plan    plan
	// isPlain says that the pass watches nothing.
	isPlain bool
	// sketches says that the pass only locates draws, and its output is not used.
	sketches bool
	// avoid has the results that a probe's draws must not repeat.
	avoid plan
	// hidden is the settler's.
	hidden map[callID]bool
	// renewed has the values that replace planned ones, so that twins get the same.
	renewed map[renewal]*Value

	// counts has the number of calls so far by function, and for stand-ins by function and arguments.
	counts map[string]int
	calls  []*call
	draws  []*call
	tokens tokenIndex
	// lastShort identifies the last call if it was a short draw, and loops counts the breaks between such calls.
	lastShort string
	loops     int
	// keyless is a planned authority that had to sign, and has no key to sign with.
	keyless *call

	stream manifest.Stream
	// standIns are those that the pass has used.
	standIns []Value
}

// Functions returns the template functions through which the pass sees and decides every draw.
func (p *Pass) Functions() template.FuncMap {
	if p.isPlain {
		return template.FuncMap{}
	}
	watched := template.FuncMap{
		"keys":   sortedKeys,
		"values": sortedValues,
	}
	for name, described := range functions {
		original := reflect.ValueOf(library()[name])
		if name == "now" {
			original = reflect.ValueOf(p.currentTime)
		}
		intercept := p.transform
		if described.isDraw() {
			intercept = p.draw
		}
		watched[name] = reflect.MakeFunc(original.Type(), func(arguments []reflect.Value) []reflect.Value {
			return intercept(p.nextID(name), original, arguments)
		}).Interface()
	}
	return watched
}

// Again returns a pass whose draws repeat this one's.
func (p *Pass) Again() *Pass {
	s := settler{request: p.request, now: p.now, hidden: p.hidden}
	return s.newPass(planOf(p))
}

// currentTime is the function now. It is the same in every pass but a probe, where it differs in each of its parts.
func (p *Pass) currentTime() time.Time {
	if p.avoid == nil {
		return p.now
	}
	return p.now.AddDate(1, 1, 1).Add(time.Hour + time.Minute + 1111111111*time.Nanosecond)
}

// LookedUp tells the pass of a value that lookup found in a Secret. A checksum
// over it may have been made from a draw, when the chart was first installed.
func (p *Pass) LookedUp(secret []byte) {
	if !p.request.Running {
		return
	}
	encoded := base64.StdEncoding.AppendEncode(nil, secret)
	p.record(&call{id: p.nextID("lookup"), value: &Value{Parts: [][]byte{secret, encoded}, FromCluster: true}})
}

func (p *Pass) nextID(name string) callID {
	id := callID{name: name, number: p.counts[name]}
	p.counts[name]++
	return id
}

// newCall finds the earlier results among a call's arguments.
func (p *Pass) newCall(id callID, arguments []reflect.Value) *call {
	made := &call{function: functions[id.name], id: id}
	// A cut or a replacement in a longer text may give a result with nothing random in it.
	takesAnyText := made.isDraw() || made.isHash || id.name == "b64enc"
	for _, argument := range arguments {
		for _, text := range textsIn(argument) {
			made.input = text
			if exact := p.tokens.whole[text]; exact != nil {
				made.exact = exact
				made.sources = append(made.sources, exact.call)
			} else if takesAnyText {
				for _, found := range p.tokens.find(text) {
					made.sources = append(made.sources, found.token.call)
				}
			}
		}
	}
	return made
}

func (p *Pass) record(made *call) {
	made.order = len(p.calls)
	p.calls = append(p.calls, made)
	if made.isDraw() {
		p.draws = append(p.draws, made)
	}
	p.tokens.add(made)
}

// transform follows a draw's result through one function.
func (p *Pass) transform(id callID, original reflect.Value, arguments []reflect.Value) []reflect.Value {
	results := original.Call(arguments)
	if results[0].Len() >= shortestToken {
		p.lastShort = ""
	}
	if len(p.calls) == 0 && !functions[id.name].isHash {
		return results
	}
	made := p.newCall(id, arguments)
	if len(made.sources) == 0 && !made.isHash {
		return results
	}
	made.value = &Value{Function: id.name, Parts: [][]byte{[]byte(results[0].String())}}
	if standIn := p.standIn(id, arguments); standIn != nil {
		made.value = standIn
		results[0] = reflect.ValueOf(string(standIn.Parts[0]))
	}
	// Until something has been drawn, a hash has nothing random in it.
	if len(p.calls) > 0 || made.value.FromCluster {
		p.record(made)
	}
	return results
}

// digestOf identifies a call's arguments.
func digestOf(arguments []reflect.Value) string {
	hash := sha256.New()
	for _, argument := range arguments {
		if argument.Kind() == reflect.String {
			// JSON would give the same text for different bytes that are no UTF-8.
			fmt.Fprintf(hash, "%d:%s", argument.Len(), argument.String())
		} else {
			_ = json.NewEncoder(hash).Encode(argument.Interface())
		}
	}
	return fmt.Sprintf("%x", hash.Sum(nil))
}
