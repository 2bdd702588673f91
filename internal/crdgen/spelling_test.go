package crdgen_test

import (
	"strings"
	"testing"
)

func TestOtherSpellingHasTheSameTypeAndRules(t *testing.T) {
	t.Parallel()
	for _, mode := range []string{"--json-names=false", "--json-names=true"} {
		s := install(t, withSpec(`message Pool {
				int32 max_size = 1 [(buf.validate.field).int32.lte = 10];
				string host_name = 2 [(buf.validate.field).required = true, json_name = "host"];
				oneof choice { bool first_way = 3; bool second_way = 4; }
			}
			repeated Pool worker_pools = 1;`), mode)
		for _, pools := range []string{"worker_pools", "workerPools"} {
			pool := func(fields string) string { return `{"` + pools + `": [{` + fields + `}]}` }
			s.expect(t, kept, pool(`"host": "a", "max_size": 10`), pool(`"host_name": "a", "maxSize": 10, "firstWay": true, "added": 1`))
			s.expect(t, rejected, pool(`"host": "a", "maxSize": 11`), pool(`"host": "a", "max_size": "many"`), pool(`"maxSize": 1`), pool(`"host": ""`),
				pool(`"host": "a", "host_name": "a"`), pool(`"host": "a", "first_way": true, "secondWay": true`))
		}
	}
}

func TestOtherSpellingsNeverMakeACRDTooLargeToApply(t *testing.T) {
	t.Parallel()
	// Under both names, the 30 levels would be spelt out a billion times.
	deep := install(t, chain(30, "next_level"))
	wantAll(t, deep.warnings, "mixes the two spellings of fields is not always checked, such as nextLevel at spec.next_level.", "strict-schema=true")
	for _, name := range []string{"next_level", "nextLevel"} {
		nested := func(end string) string {
			return strings.Repeat(`{"`+name+`": `, 30) + `{"end": ` + end + `}` + strings.Repeat("}", 30)
		}
		deep.expect(t, kept, nested(`"a"`))
		deep.expect(t, rejected, nested(`1`))
	}

	wide := build(t, strings.ReplaceAll(chain(9, "left_side", "right_side"), "More.", strings.Repeat("More. ", 12)))
	wantAll(t, wide.warnings, "the other spelling of some fields is not checked")
	if strings.Contains(deep.warnings+wide.warnings, "kubectl apply") {
		t.Errorf("want no warning of size: %s%s", deep.warnings, wide.warnings)
	}
}
