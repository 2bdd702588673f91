package controller_test

import (
	"fmt"
	"strings"

	"berth.dev/berth/internal/testbed/random"
)

// shopChart has objects of several stages, one outside the namespace, and one that is versioned.
const shopChart = `{{ range $i := until (int .Values.parts) }}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: "{{ $.Release.Name }}-part-{{ $i }}"}, data: {value: "{{ $.Values.value }}"}}
{{ end }}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: "{{ .Release.Name }}", annotations: {kapp.k14s.io/versioned: ""}}, data: {value: "{{ .Values.value }}"}}
---
{apiVersion: v1, kind: Service, metadata: {name: "{{ .Release.Name }}-v{{ .Chart.Version | trunc 1 }}"}, spec: {ports: [{port: 80}]}}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: "{{ .Release.Name }}-{{ .Values.value }}"}}
`

func shopPackage(major int) string {
	version := fmt.Sprint(major, ".0.0")
	files := inline("Chart.yaml", "{apiVersion: v2, name: shop, version: "+version+"}", "templates/all.yaml", shopChart)
	return pkg("shop.example.com", version, "fetch: ["+files+"]", "template: [{perSlot: true, helmTemplate: {}}]")
}

// shop is an install of shopPackage.
type shop struct {
	name         string
	major, parts int
	value        string
	slots        []string
	// edit makes each edit a change of inputs, which ends a rollback.
	edit int
}

func randomShop(r random.Source, name string) shop {
	slots := random.Pick(r, nil, []string{"blue"}, []string{"green"}, []string{"blue", "green"})
	return shop{name: name, major: 1 + r.IntN(2), parts: 1 + r.IntN(6), value: random.Pick(r, "one", "two", "three", "four"), slots: slots}
}

func (s shop) manifests() string {
	fields := []string{"syncPeriod: 1h", "revisionHistoryLimit: 3", "values: [{secretRef: {name: " + s.name + "}}]"}
	if len(s.slots) > 0 {
		fields = append(fields, "slots: {"+strings.Join(s.slots, ": {}, ")+": {}}")
	}
	downgradable := strings.Replace(install(s.name, "shop.example.com", fmt.Sprint(s.major, ".0.0"), fields...),
		"metadata: {", `metadata: {annotations: {packaging.carvel.dev/downgradable: ""}, `, 1)
	return secret(s.name, "values.yaml", fmt.Sprintf("{parts: %d, value: %s, edit: %d}", s.parts, s.value, s.edit)) + "---\n" + downgradable
}

// objects returns KIND/NAME=VALUE for all that the install should come to, but for what is versioned.
func (s shop) objects() []string {
	objects := []string{"PackageInstall/" + s.name + "=", "App/" + s.name + "=", "ConfigMap/" + s.name + ".berth="}
	releases := []string{s.name}
	for _, slot := range s.slots {
		releases = append(releases, s.name+"-"+slot)
	}
	for _, release := range releases {
		objects = append(objects, fmt.Sprintf("Service/%s-v%d=", release, s.major), "ClusterRole/"+release+"-"+s.value+"=")
		for i := range s.parts {
			objects = append(objects, fmt.Sprintf("ConfigMap/%s-part-%d=%s", release, i, s.value))
		}
	}
	return objects
}
