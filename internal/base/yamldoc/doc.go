// Package yamldoc reads the YAML and JSON that people write, however their
// editor saved it, and refuses documents that are built to exhaust memory.
//
// A file goes through these steps, each in a file of its own:
//
//	text.go        bytes become UTF-8 text with LF line ends
//	jsonstream.go  JSON is read by a JSON parser and handed on as YAML
//	parse.go       text becomes one tree of nodes for each document
//	limits.go      depth and aliases are held to their limits
//	keys.go        keys that no engine reads are refused
//
// node.go reads the trees by the rules of YAML 1.1, as Kubernetes does, and
// json.go prints them as kubectl would send them. errors.go places a fault.
package yamldoc
