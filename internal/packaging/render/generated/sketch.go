package generated

import (
	"reflect"
	"slices"
)

// sketch runs a pass that only locates draws. A probe gives the results that its new draws must avoid.
func (s *settler) sketch(next, avoid plan) (*Pass, error) {
	// A chart that does not quote randAscii fails on some of its results. The kept one is known to work.
	const mostTries = 20
	for try := 1; ; try++ {
		pass := s.newPass(next)
		pass.sketches = true
		pass.avoid = avoid
		err := s.run(pass)
		mayBeChance := slices.ContainsFunc(pass.draws, func(draw *call) bool { return draw.id.name == "randAscii" })
		if err == nil || !mayBeChance || try == mostTries || len(s.cluster.Open()) > 0 {
			return pass, err
		}
	}
}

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
