package fleet

import (
	"cmp"

	"berth.dev/berth/internal/packaging/deploy/inventory"
)

// index holds what each feed has told, and what inspections have added.
type index struct {
	byKind map[Kind]map[Key]Install
	// inspected holds what the last round of inspections found.
	inspected map[Key]finding
}

// finding is an install's summary before and after its objects were read.
type finding struct {
	before Install
	after  Install
}

func newIndex() *index {
	return &index{byKind: map[Kind]map[Key]Install{}}
}

func (x *index) replace(kind Kind, found []Install) {
	byKey := make(map[Key]Install, len(found))
	for _, install := range found {
		byKey[install.Key] = install
	}
	x.byKind[kind] = byKey
}

// reported returns each install once, as its resource tells of it, the failing ones first.
func (x *index) reported() []Install {
	var all []Install
	// An inventory's name is cut short when its App's is long.
	hasResource := map[Key]bool{}
	add := func(install Install) {
		all = append(all, install)
		hasResource[Key(inventory.NewOwner(install.Namespace, install.Name))] = true
	}
	for key, install := range x.byKind[PackageInstall] {
		add(join(install, x.byKind[App][key]))
	}
	for key, app := range x.byKind[App] {
		if _, generated := x.byKind[PackageInstall][key]; !generated {
			add(app)
		}
	}
	for key, applied := range x.byKind[Applied] {
		if !hasResource[key] {
			all = append(all, applied)
		}
	}
	Sort(all)
	return all
}

// installs is reported, with what inspections have found.
func (x *index) installs() []Install {
	all := x.reported()
	if len(x.inspected) == 0 {
		return all
	}
	for i, install := range all {
		found, ok := x.inspected[install.Key]
		if ok && found.isAbout(install) {
			all[i].takeFrom(found.after)
		}
	}
	Sort(all)
	return all
}

// isAbout reports whether the controller still says what it said when the objects were read.
func (f finding) isAbout(install Install) bool {
	return f.before.Kind == install.Kind && f.before.State == install.State && f.before.Cause == install.Cause
}

// takeFrom copies what an inspection may have changed. The rest may be newer here.
func (i *Install) takeFrom(inspected Install) {
	if i.Kind == Applied {
		*i = inspected
	}
	i.Cause = inspected.Cause
}

// join completes an install's summary from that of its App, which may be the zero Install.
func join(install, app Install) Install {
	install.Revision = cmp.Or(install.Revision, app.Revision)
	// The App also has the dependencies that its Package declares.
	if len(app.DependsOn) > 0 {
		install.DependsOn = app.DependsOn
	}
	return install
}
