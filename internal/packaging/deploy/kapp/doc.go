// Package kapp holds all that berth knows of kapp, whose annotations, Config and
// options packages are written for, and whose Apps it takes over.
//
// What an App and its package ask for:
//
//	options.go      spec.deploy[].kapp; rawoptions.go reads its rawOptions
//	annotations.go  the annotations on one object, read into a Policy
//	config.go       Config documents
//	match.go        the resourceMatchers by which a Config's rules select objects
//	path.go         the paths by which they name fields
//	rebase.go       rebaseRules; removals.go finds what they take off a live object
//	labels.go       additionalLabels and ownershipLabelRules
//	claims.go       volume claims that go with their StatefulSet
//	version.go      versioned names, NAME-ver-N
//	references.go   the places where other objects use those names
//
// Apps that kapp deployed before berth did, which affects no other App:
//
//	record.go       kapp's ConfigMap, and the objects that it leads to
//	adopted.go      the labels and annotations that such an App keeps for life
package kapp
