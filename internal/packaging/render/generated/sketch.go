package generated

import "reflect"

// sketchOf returns a quick likeness of a call that makes an RSA key, and false for any other call.
//
// The passes that only locate draws need no real key. One takes up to seconds to
// make, and most are thrown away: a kept value replaces them, or they serve a checksum.
func sketchOf(name string, arguments []reflect.Value) (results []reflect.Value, ok bool) {
	newKey := func() []reflect.Value {
		return reflect.ValueOf(library()["genPrivateKey"]).Call([]reflect.Value{reflect.ValueOf("ecdsa")})
	}
	switch name {
	case "genPrivateKey":
		return newKey(), true
	case "genCA", "genSelfSignedCert", "genSignedCert":
		return reflect.ValueOf(library()[name+"WithKey"]).Call(append(arguments[:len(arguments):len(arguments)], newKey()...)), true
	}
	return nil, false
}
