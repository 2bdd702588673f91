// Package celrule rewrites CEL for x-kubernetes-validations.
//
// protovalidate's CEL sees a protobuf message: an absent field is zero, an enum
// is a number, and a duration is a duration. The API server's sees JSON, where a
// field may be absent, may have two spellings, and may be a number or a string.
// So `this.max_size > 0` becomes
//
//	(has(self.max_size) ? int(self.max_size) : (has(self.maxSize) ? int(self.maxSize) : 0)) > 0
//
// A Translator (translator.go, marker.go) has a method for each source of rules, and gives
// Variants: the exact rule first, and then cheaper ones.
//
//	parse.go     reads and checks a rule, and prints the result
//	walk.go      rewrites one expression, and result.go one that gives a message
//	operand.go   follows fields to the places in JSON where they may be
//	value.go     says what a schema holds, and convert.go reads it as protobuf does
//	macro.go     rewrites loops, operator.go operators, and function.go the other calls
//	equal.go     compares two values, however each is spelt
//	immutable.go compares a value with the one before an update
//	istio.go     expands the macros in Istio's markers
package celrule
