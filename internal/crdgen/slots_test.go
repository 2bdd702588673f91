package crdgen_test

import "testing"

func TestASlotIsTypedButNeedNotRepeatWhatItInherits(t *testing.T) {
	const required = "[(buf.validate.field).required = true]"
	const parts = `message Part { string host = 1 ` + required + `; int32 port = 2; }`
	const fields = `string image = 1 ` + required + `; int32 replicas = 2; Part db = 3; repeated Part peers = 4; map<string, Part> links = 5;`
	const root = `"image": "a", "ph": {"strict": true}, `
	for name, source := range map[string]string{
		"the root's message": `message Spec { ` + fields + ` map<string, Spec> slots = 9; }`,
		"another message":    `message Slot { ` + fields + ` } message Spec { ` + fields + ` map<string, Slot> slots = 9; }`,
	} {
		schema := valuesValidator(t, proto3(parts+source))
		for slot, valid := range map[string]bool{
			`{}`:                  true,
			`"ph.unset"`:          true,
			`{"db": {"port": 1}}`: true,
			`{"db": "ph.unset", "replicas": "ph.unset", "peers": "ph.unset"}`: true,
			`{"links": {"a": {"port": 1}, "b": "ph.unset"}}`:                  true,
			`{"peers": [{"port": 1}]}`:                                        false, // A list replaces, so its items are whole.
			`{"replcas": 1}`:                                                  false,
			`{"replicas": "many"}`:                                            false,
			`{"db": {"port": "x"}}`:                                           false,
			`{"slots": {}}`:                                                   false,
			`"canary"`:                                                        false,
		} {
			err := schema.Validate(decode(t, []byte(`{`+root+`"slots": {"canary": `+slot+`}}`)))
			if (err == nil) != valid {
				t.Errorf("%s, %s: got %v, want valid = %t", name, slot, err, valid)
			}
		}
		for _, values := range []string{`{"slots": {}}`, `{"image": "a", "db": {"port": 1}}`, `{"image": "a", "replicas": "ph.unset"}`} {
			if schema.Validate(decode(t, []byte(values))) == nil {
				t.Errorf("%s: the root values %s pass", name, values)
			}
		}
	}
}

func TestAKeyThatOnlyASlotHasStaysRequired(t *testing.T) {
	schema := valuesValidator(t, proto3(`message Slot { int32 weight = 1 [(buf.validate.field).required = true]; } message Spec { map<string, Slot> slots = 1; }`))
	if schema.Validate(decode(t, []byte(`{"slots": {"a": {}}}`))) == nil {
		t.Error("a slot with no weight passes")
	}
}
