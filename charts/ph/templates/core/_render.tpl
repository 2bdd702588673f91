{{/*
Templates whose names start with "ph._" are private.

A template can only return text, so most private ones fill in a dict that the
caller passes, and print nothing. Most take a call, which holds:

  render     the public template that the chart included
  kind       the name of a file in kinds/
  blockName  the block's name, where the render was given one
  slot       the slot's name, in a multi-slot render
  strict     whether unknown keys and shared selectors fail
  schema     the kind's keys (_schema.tpl)
  block      the parsed block
  in         the block's keys, checked and converted (_read.tpl)
  object     the object so far

A kind is two templates: ph._keys.KIND declares its keys, once for all slots,
and ph._kind.KIND fills in the object from `in`. Then `raw` is merged over the
object (_merge.tpl), and it is printed (_print.tpl).

`template` stands wherever `include` is not needed, because it costs less.
*/}}

{{/* (list KIND BLOCK): what every ph.KIND.render does. */}}
{{- define "ph._render" -}}
  {{- template "ph._renderParsed" (dict "render" (printf "ph.%s.render" (first .)) "kind" (first .) "parsed" (last .)) -}}
{{- end -}}

{{/* (dict render kind parsed) */}}
{{- define "ph._renderParsed" -}}
  {{- template "ph._readStrictSwitch" . -}}
  {{- template "ph._accept" (dict "call" . "block" .parsed) -}}
  {{- include (print "ph._keys." .kind) . -}}
  {{- template "ph._build" . -}}
{{- end -}}

{{/* (dict call block): gives a call its block, which fromYaml may have failed to parse. */}}
{{- define "ph._accept" -}}
  {{- $block := .block -}}
  {{- if not (kindIs "map" $block) -}}
    {{- template "ph._fail" (list .call (printf "takes a parsed block, not %s: pass (include \"BLOCK\" . | fromYaml)" (include "ph._describe" (list $block)))) -}}
    {{- $block = dict -}}
  {{- end -}}
  {{- if $block.Error -}}
    {{- template "ph._checkParsed" . -}}
  {{- end -}}
  {{- $_ := set .call "block" $block -}}
  {{- if and $block.STRICT (eq (toString $block.STRICT) "true") -}}
    {{- $_ = set .call "strict" true -}}
  {{- end -}}
{{- end -}}

{{/* (call): prints the object for the call's block. */}}
{{- define "ph._build" -}}
  {{- $schema := .schema -}}
  {{- $in := omit $schema.defaults -}}
  {{- template "ph._read" (dict "call" . "from" .block "into" $in "keys" $schema.keys "required" $schema.required) -}}
  {{- $object := dict "apiVersion" $schema.apiVersion "kind" $schema.kind "metadata" (pick $in "name" "namespace" "labels" "annotations") -}}
  {{- if $schema.clusterScoped -}}
    {{- $_ := unset $object.metadata "namespace" -}}
  {{- end -}}
  {{- include $schema.build (set (set . "in" $in) "object" $object) -}}
  {{- with $in.raw -}}
    {{- template "ph._merge" (dict "into" $object "over" .) -}}
  {{- end -}}
  {{- template "ph._print" $object -}}
  {{- "\n" -}}
{{- end -}}

{{- define "ph.meta.render" -}}
  {{- $call := dict "render" "ph.meta.render" -}}
  {{- $metadata := dict -}}
  {{- template "ph._accept" (dict "call" $call "block" .) -}}
  {{- template "ph._declareMetadata" $call -}}
  {{- template "ph._read" (dict "call" $call "from" $call.block "into" $metadata "keys" $call.schema.keys "required" $call.schema.required "open" true) -}}
  {{- template "ph._print" (dict "metadata" $metadata) -}}
{{- end -}}

{{/* (RENDER): the kind behind one of the library's renders, or nothing for a chart's own. */}}
{{- define "ph._kindOfRender" -}}
  {{- range list
    "clusterrole" "clusterrole_binding" "configmap" "configmap_literal" "cronjob" "daemonset" "deployment"
    "hpa" "httproute" "ingress" "ingress_class" "job" "networkpolicy" "pdb" "pvc" "role" "role_binding"
    "sa" "secret" "secret_tls" "service" "statefulset" "test" -}}
    {{- if eq $ (printf "ph.%s.render" .) }}{{ . }}{{ end -}}
  {{- end -}}
  {{- get (dict "ph.pod.artifact" "pod" "ph.curl_test.template" "curl_test") . -}}
{{- end -}}
