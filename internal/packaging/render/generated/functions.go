package generated

import (
	"maps"
	"reflect"
	"slices"
	"sync"

	"github.com/Masterminds/sprig/v3"
)

// function describes one of the template functions that a pass watches.
type function struct {
	// family is set for a draw. A kept value serves any function of its family,
	// so a chart that moves from randAlphaNum to randAscii keeps its passwords.
	family string
	// followsArguments says that the result is only good for the arguments that made it.
	followsArguments bool
	// isPEM marks certificates and keys, which are slow to make and easy to find.
	isPEM bool
	// isHash marks the functions from which charts make checksum annotations.
	isHash bool
}

func (f function) isDraw() bool { return f.family != "" }

// functions lists the draws, and then the transformations through which a pass
// follows their results. Any other transformation is found by a probe, at the cost of more passes.
var functions = map[string]function{
	"randAlphaNum": {family: "text"},
	"randAlpha":    {family: "text"},
	"randAscii":    {family: "text"},
	"randNumeric":  {family: "text"},
	"randBytes":    {family: "bytes"},
	"randInt":      {family: "number"},
	"uuidv4":       {family: "uuid"},
	// Charts note in a Secret when its password was set, and programs end all sessions when that changes.
	"now": {family: "time"},

	"shuffle":    {family: "shuffle", followsArguments: true},
	"bcrypt":     {family: "bcrypt", followsArguments: true},
	"htpasswd":   {family: "htpasswd", followsArguments: true},
	"encryptAES": {family: "ciphertext", followsArguments: true},

	"genPrivateKey":            {family: "key", followsArguments: true, isPEM: true},
	"genCA":                    {family: "authority", followsArguments: true, isPEM: true},
	"genCAWithKey":             {family: "authority", followsArguments: true, isPEM: true},
	"genSelfSignedCert":        {family: "certificate", followsArguments: true, isPEM: true},
	"genSelfSignedCertWithKey": {family: "certificate", followsArguments: true, isPEM: true},
	"genSignedCert":            {family: "certificate", followsArguments: true, isPEM: true},
	"genSignedCertWithKey":     {family: "certificate", followsArguments: true, isPEM: true},

	"adler32sum": {isHash: true},
	"sha1sum":    {isHash: true},
	"sha256sum":  {isHash: true},
	"sha512sum":  {isHash: true},

	"b32enc":                 {},
	"b64dec":                 {},
	"b64enc":                 {},
	"lower":                  {},
	"nospace":                {},
	"regexReplaceAll":        {},
	"regexReplaceAllLiteral": {},
	"replace":                {},
	"substr":                 {},
	"title":                  {},
	"trunc":                  {},
	"upper":                  {},
}

// library holds the functions that Helm itself would call.
var library = sync.OnceValue(sprig.TxtFuncMap)

// sortedKeys is sprig's keys, whose order would otherwise differ from pass to pass.
func sortedKeys(dicts ...map[string]any) []string {
	keys := []string{}
	for _, dict := range dicts {
		keys = append(keys, slices.Sorted(maps.Keys(dict))...)
	}
	return keys
}

// sortedValues is sprig's values, in the order of sortedKeys.
func sortedValues(dict map[string]any) []any {
	values := []any{}
	for _, key := range sortedKeys(dict) {
		values = append(values, dict[key])
	}
	return values
}

// textsIn returns the strings of an argument or a result: itself, or a certificate's two fields.
func textsIn(value reflect.Value) []string {
	switch value.Kind() {
	case reflect.String:
		return []string{value.String()}
	case reflect.Struct:
		return []string{value.FieldByName("Cert").String(), value.FieldByName("Key").String()}
	}
	return nil
}
