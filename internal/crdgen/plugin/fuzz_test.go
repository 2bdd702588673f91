package plugin

import (
	"reflect"
	"testing"
)

func FuzzParameters(f *testing.F) {
	f.Add("paths=source_relative, client-schema,strict-schema=false,max-depth=3,Ma.proto=b/c;d,annotate_code")
	f.Add("module=a/b,schemaless=true,recursion-depth=0x1")
	f.Fuzz(func(t *testing.T, text string) {
		once, err := parseParameters(text)
		// protoc joins repeated --crd_opt flags with commas.
		twice, errTwice := parseParameters(text + "," + text)
		if (err == nil) != (errTwice == nil) || !reflect.DeepEqual(once, twice) {
			t.Errorf("read as %+v (%v), and when repeated as %+v (%v)", once, err, twice, errTwice)
		}
		if _, errUnknown := parseParameters(text + ",no-such-option"); errUnknown == nil {
			t.Error("an unknown option was accepted")
		}
	})
}
