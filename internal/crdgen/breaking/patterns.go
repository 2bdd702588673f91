package breaking

import (
	"encoding/binary"
	"errors"
	"regexp/syntax"
	"slices"
	"unicode"
)

// The patterns of a schema are run side by side as one automaton, over every
// string at once. Go's regexp package compiles them, but matches only one string.

const (
	// mostTransitions bounds the work, which some patterns make exponential.
	mostTransitions = 1_000_000
	// longestTraced is the length past which all strings are taken to behave alike.
	longestTraced = 4096
	// noRune stands before the start of a string and after its end.
	noRune = -1
)

// state is all the strings after which every pattern stands at the same place.
type state struct {
	shortest []rune
	// matches has the patterns that these strings match.
	matches map[string]bool
	// threads has, for each pattern, the instructions that wait for the next rune.
	threads [][]uint32
	next    []*state
}

func (s *state) lastRune() rune {
	if len(s.shortest) == 0 {
		return noRune
	}
	return s.shortest[len(s.shortest)-1]
}

// id tells states apart. Anchors and \b also depend on the kind of the last rune.
func (s *state) id() string {
	id := []byte{byte(syntax.EmptyOpContext(s.lastRune(), noRune))}
	for _, threads := range s.threads {
		id = binary.AppendUvarint(id, uint64(len(threads)))
		for _, thread := range threads {
			id = binary.AppendUvarint(id, uint64(thread))
		}
	}
	return string(id)
}

// explore returns every state that a string can lead to, the start first.
func explore(patterns []string) ([]*state, error) {
	start := &state{}
	var programs []*syntax.Prog
	for _, pattern := range patterns {
		// A schema's pattern may match anywhere in the string.
		parsed, err := syntax.Parse(`(?s:.*)(?:`+pattern+`)(?s:.*)`, syntax.Perl)
		if err != nil {
			return nil, err
		}
		program, err := syntax.Compile(parsed.Simplify())
		if err != nil {
			return nil, err
		}
		programs = append(programs, program)
		start.threads = append(start.threads, []uint32{uint32(program.Start)})
	}
	alphabet := alphabetOf(programs)
	states := []*state{start}
	known := map[string]*state{start.id(): start}
	for i := 0; i < len(states); i++ {
		if len(states)*len(alphabet) > mostTransitions {
			return nil, errors.New("they are too complex")
		}
		current := states[i]
		current.matches = current.matching(patterns, programs)
		for _, next := range current.steps(alphabet, programs) {
			id := next.id()
			if known[id] == nil {
				known[id] = next
				states = append(states, next)
			}
			if !slices.Contains(current.next, known[id]) {
				current.next = append(current.next, known[id])
			}
		}
	}
	return states, nil
}

func (s *state) matching(patterns []string, programs []*syntax.Prog) map[string]bool {
	matches := map[string]bool{}
	for i, program := range programs {
		ready := follow(program, s.threads[i], syntax.EmptyOpContext(s.lastRune(), noRune))
		matches[patterns[i]] = slices.ContainsFunc(ready, func(inst *syntax.Inst) bool { return inst.Op == syntax.InstMatch })
	}
	return matches
}

// steps returns the state after each rune of the alphabet.
func (s *state) steps(alphabet []rune, programs []*syntax.Prog) []*state {
	steps := make([]*state, len(alphabet))
	for i, r := range alphabet {
		steps[i] = &state{shortest: append(slices.Clip(s.shortest), r)}
	}
	for p, program := range programs {
		// Most runes give one context, and so the same instructions.
		ready := map[syntax.EmptyOp][]*syntax.Inst{}
		for i, r := range alphabet {
			context := syntax.EmptyOpContext(s.lastRune(), r)
			if _, followed := ready[context]; !followed {
				ready[context] = follow(program, s.threads[p], context)
			}
			steps[i].threads = append(steps[i].threads, read(ready[context], r))
		}
	}
	return steps
}

// read returns the threads that are left once the instructions have read a rune.
func read(ready []*syntax.Inst, r rune) []uint32 {
	var threads []uint32
	for _, inst := range ready {
		if inst.Op != syntax.InstMatch && inst.MatchRune(r) {
			threads = append(threads, inst.Out)
		}
	}
	slices.Sort(threads)
	return slices.Compact(threads)
}

// follow runs threads up to the instructions that read a rune, or that end a match.
func follow(program *syntax.Prog, threads []uint32, context syntax.EmptyOp) []*syntax.Inst {
	var ready []*syntax.Inst
	visited := map[uint32]bool{}
	for pending := slices.Clone(threads); len(pending) > 0; pending = pending[1:] {
		if visited[pending[0]] {
			continue
		}
		visited[pending[0]] = true
		inst := &program.Inst[pending[0]]
		switch inst.Op {
		case syntax.InstFail:
		case syntax.InstAlt, syntax.InstAltMatch:
			pending = append(pending, inst.Out, inst.Arg)
		case syntax.InstCapture, syntax.InstNop:
			pending = append(pending, inst.Out)
		case syntax.InstEmptyWidth:
			if syntax.EmptyOp(inst.Arg)&^context == 0 {
				pending = append(pending, inst.Out)
			}
		default:
			ready = append(ready, inst)
		}
	}
	return ready
}

// alphabetOf returns a rune from each range that the programs treat alike.
func alphabetOf(programs []*syntax.Prog) []rune {
	// Line ends and the ranges of \w matter to anchors. Readable runes come first, for the examples.
	alphabet := []rune("a0A_ \n{:[`\v")
	var edges []rune
	for _, program := range programs {
		for _, inst := range program.Inst {
			for _, r := range inst.Rune {
				edges = append(edges, r, r+1)
				for other := unicode.SimpleFold(r); other != r; other = unicode.SimpleFold(other) {
					edges = append(edges, other, other+1)
				}
			}
		}
	}
	slices.Sort(edges)
	edges = slices.DeleteFunc(slices.Compact(edges), func(r rune) bool { return r > unicode.MaxRune })
	return append(alphabet, edges...)
}

// reachedAt returns, for each of the lengths, the states that strings of that
// length lead to. The lengths are in order.
func reachedAt(states []*state, lengths []int64) [][]*state {
	var reached [][]*state
	current := states[:1]
	var traced int64
	for _, length := range lengths {
		for ; traced < min(length, longestTraced); traced++ {
			current = successors(current)
		}
		if length > longestTraced {
			// Base64 and its kin repeat only every few runes, so all later states count.
			current = descendants(current)
		}
		reached = append(reached, current)
	}
	return reached
}

func successors(states []*state) []*state {
	var all []*state
	seen := map[*state]bool{}
	for _, s := range states {
		for _, next := range s.next {
			if !seen[next] {
				seen[next] = true
				all = append(all, next)
			}
		}
	}
	return all
}

// descendants returns the states, and all that they lead to.
func descendants(states []*state) []*state {
	for {
		more := successors([]*state{{next: states}, {next: successors(states)}})
		if len(more) == len(states) {
			return states
		}
		states = more
	}
}
