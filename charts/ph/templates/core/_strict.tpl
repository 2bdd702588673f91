{{/*
The strict switch as a template. A plain ph.KIND.render gets a parsed block and
no values, but it can include this. A chart's own definition replaces it.
*/}}
{{- define "ph.strict" }}false{{ end -}}

{{/* (call): turns the call strict if the chart's definition says so. */}}
{{- define "ph._readStrictSwitch" -}}
  {{- if eq (include "ph.strict" dict | trim) "true" -}}
    {{- $_ := set . "strict" true -}}
  {{- end -}}
{{- end -}}
