package main

import "regexp"

// groupKind matches the properties of metav1.GroupKind as controller-gen writes
// them. The first group is their indentation.
var groupKind = regexp.MustCompile(`(?m)^( +)group:\n +type: string\n +kind:\n +type: string\n`)

const describedGroupKind = `${1}group:
${1}  description: The API group, such as apps. It is empty for the core group.
${1}  type: string
${1}kind:
${1}  description: The kind, such as Deployment.
${1}  type: string
`

// describeBorrowed adds the descriptions that controller-gen cannot find. It
// takes them from doc comments alone, and metav1.GroupKind's fields have none.
func describeBorrowed(crd string) string {
	return groupKind.ReplaceAllString(crd, describedGroupKind)
}
