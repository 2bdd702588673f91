package crdgen_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/dynamicpb"

	"berth.dev/berth/internal/crdgen"
	"berth.dev/berth/internal/crdgen/objects"
	"berth.dev/berth/internal/crdgen/scalar"
)

// mutations are values that some types take and others do not.
var mutations = strings.Fields(`null true 0 -1 1.5 7 89 2147483648 -2147483649 4294967296 1e39 -1e39 1e19 [] {} [null] [[]]
	"" "x" "7" "-1" "007" "1.5" "1e39" "NaN" "nan" "-Infinity" "9223372036854775807" "9223372036854775808" "-9223372036854775809"
	"18446744073709551616" "DARK" "dark" "NULL_VALUE" "aGk" "aGk=" "aGk==" "a" "-_8" "+_8=" "1s" "1h" ".5s" "01s" "1.0000000001s"
	"315576000001s" "a_b" "a..b" "2024-02-03T04:05:06+01:00" "2023-02-29T00:00:00Z" "2024-02-03T24:00:00Z" "0000-01-01T00:00:00Z"
	"2024-02-03t04:05:06z" "2024-02-03"`)

// absent is the mutation that removes a key.
const absent = ""

// This sends random messages of random schemas, and mutations of
// them, to protojson, to an API server and to validate.
func TestServerAndValidateAgreeWithProtojson(t *testing.T) {
	t.Parallel()
	for seed := range uint64(12) {
		syntax := []string{"proto3", "proto2", "2023"}[seed%3]
		args := []string{fmt.Sprint("--json-names=", seed%2 == 1), fmt.Sprint("--strict-schema=", seed%4 >= 2)}
		t.Run(fmt.Sprint(seed, syntax, args), func(t *testing.T) {
			t.Parallel() // A server holds back the first writes to a new CRD for two seconds.
			r := random{rand.New(rand.NewPCG(seed, 1))}
			c := comparison{t: t, random: r, options: parseOptions(t, args...), served: install(t, r.file(syntax), args...)}
			c.box = c.Source.Messages().ByName("Box")
			for range 15 {
				c.checkMessage()
			}
			if c.refusals < 50 {
				t.Errorf("protojson rejected only %d mutations, which shows too little", c.refusals)
			}
		})
	}
}

type comparison struct {
	served
	random
	t        *testing.T
	options  crdgen.Options
	box      protoreflect.MessageDescriptor
	refusals int
}

func (c *comparison) validate(object string) error {
	_, err := objects.Validate([]protoreflect.FileDescriptor{c.Source}, c.options, objects.Input{Name: "object.json", Data: []byte(object)})
	return err
}

func (c *comparison) checkMessage() {
	spec := c.box.Fields().ByName("spec")
	box := dynamicpb.NewMessage(c.box)
	box.Set(spec, c.value(spec, 0))
	printed, err := protojson.MarshalOptions{UseProtoNames: !c.options.JSONNames, EmitDefaultValues: c.IntN(3) == 0}.Marshal(box)
	if err != nil {
		c.t.Fatal(err)
	}
	if got, detail := c.create(c.t, string(printed), ""); got != kept {
		c.t.Errorf("%s\nwas %s: %s", printed, got, detail)
	}
	if err := c.validate(c.object(string(printed))); err != nil {
		c.t.Errorf("validate refuses %s: %v", printed, err)
	}
	for range 12 {
		c.checkMutation(printed)
	}
}

func (c *comparison) checkMutation(printed []byte) {
	tree := decode(c.t, printed).(map[string]any)
	target := pickOne(c.random, c.sites(tree, c.box, nil)...)
	mutation := c.mutationFor(target)
	target.set(mutation)
	text := encode(c.t, tree)

	parseErr := protojson.Unmarshal([]byte(text), dynamicpb.NewMessage(c.box))
	if err := c.validate(c.object(text)); (err == nil) != (parseErr == nil) {
		c.t.Errorf("%s = %s: protojson says %v, and validate says %v", target.field.FullName(), mutation, parseErr, err)
	}
	if parseErr != nil {
		c.refusals++
	}
	got, detail := c.create(c.t, text, dryRun)
	agrees := got == kept && parseErr == nil || got == rejected && parseErr != nil ||
		got == altered && mutation == "null" // A null that the schema does not allow is dropped.
	if !agrees && !c.isDocumented(target, mutation, parseErr == nil) {
		c.t.Errorf("%s (%s) = %s: protojson says %v, and the object was %s: %.400s", target.field.FullName(), kindOf(target.field), mutation, parseErr, got, detail)
	}
}

func (c *comparison) mutationFor(target site) string {
	switch {
	case !target.isElement && c.IntN(8) == 0:
		return absent
	case c.IntN(4) == 0 && scalar.Is(target.field) && !target.isCollection():
		// A valid value, which conflicts if another member of its oneof is set.
		holder := dynamicpb.NewMessage(target.field.ContainingMessage())
		if target.field.IsList() {
			break
		}
		holder.Set(target.field, c.value(target.field, 0))
		printed, _ := protojson.MarshalOptions{AllowPartial: true}.Marshal(holder)
		for _, value := range decode(c.t, printed).(map[string]any) {
			return encode(c.t, value)
		}
	}
	return pickOne(c.random, mutations...)
}

// isDocumented is the list under "Where the server and protojson differ" in docs/crd-types.md.
func (c *comparison) isDocumented(target site, mutation string, parses bool) bool {
	kind, quoted := kindOf(target.field), strings.HasPrefix(mutation, `"`)
	if !parses {
		return target.belowCut ||
			kind == "float" && mutation == `"1e39"` ||
			(kind == "float" || kind == "double") && (mutation == "null" && target.isElement || mutation == "[null]" && target.isCollection())
	}
	return strings.HasSuffix(kind, "32") && quoted ||
		strings.HasSuffix(kind, "64") && mutation == "1e19" ||
		kind == "enum" && !quoted && (*c.options.Strict || target.field.Enum().IsClosed())
}

func kindOf(field protoreflect.FieldDescriptor) string {
	if message := field.Message(); message != nil && scalar.IsWellKnown(message) && message.Fields().Len() == 1 {
		field = message.Fields().Get(0)
	}
	return field.Kind().String()
}

// site is a place in an object where a value is, or could be.
type site struct {
	field               protoreflect.FieldDescriptor
	isElement, belowCut bool
	set                 func(json string)
}

func (s site) isCollection() bool { return !s.isElement && (s.field.IsList() || s.field.IsMap()) }

func (c *comparison) sites(object map[string]any, message protoreflect.MessageDescriptor, outer []protoreflect.FullName) []site {
	outer = append(slices.Clip(outer), message.FullName())
	belowCut := len(slices.Compact(slices.Sorted(slices.Values(outer)))) < len(outer)
	var sites []site
	add := func(field protoreflect.FieldDescriptor, value any, isElement bool, set func(string)) {
		s := site{field, isElement, belowCut, set}
		inner, isObject := value.(map[string]any)
		if isObject && !s.isCollection() && !scalar.Is(field) {
			sites = append(sites, c.sites(inner, field.Message(), outer)...)
		}
		// Emptying a message at a cut is a change below the cut.
		s.belowCut = belowCut || field.Message() != nil && slices.Contains(outer, field.Message().FullName()) && field.Message().RequiredNumbers().Len() > 0
		if !belowCut || c.IntN(10) == 0 {
			sites = append(sites, s)
		}
	}
	for _, field := range fieldsOf(message) {
		key := field.TextName()
		if c.options.JSONNames {
			key = field.JSONName()
		}
		add(field, object[key], false, setKey(object, key))
		if items, ok := object[key].([]any); ok && field.IsList() {
			for i, item := range items {
				add(field, item, true, func(text string) { items[i] = json.RawMessage(text) })
			}
		}
		if entries, ok := object[key].(map[string]any); ok && field.IsMap() {
			for _, name := range slices.Sorted(maps.Keys(entries)) {
				add(field.MapValue(), entries[name], true, setKey(entries, name))
			}
		}
	}
	return sites
}

func setKey(object map[string]any, key string) func(string) {
	return func(text string) {
		if object[key] = json.RawMessage(text); text == absent {
			delete(object, key)
		}
	}
}
