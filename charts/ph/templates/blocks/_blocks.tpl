{{/* (dict call names context): merges the named blocks, the last winning, into the call's block. */}}
{{- define "ph._mergeBlocks" -}}
  {{- $merged := dict -}}
  {{- range .names -}}
    {{- $layer := set (pick $.call "render" "slot") "blockName" . -}}
    {{- template "ph._accept" (dict "call" $layer "block" (include . $.context | fromYaml)) -}}
    {{- template "ph._merge" (dict "into" $merged "over" $layer.block) -}}
  {{- end -}}
  {{- template "ph._accept" (dict "call" .call "block" $merged) -}}
{{- end -}}

{{/*
(dict call context): sets the call's `chain` to the blocks a, a.@b and a.@b.@c
for the name a.@b.@c. A block's parent is its name without the last part. As in
prefapp-helm, a name with no @ has a parent too, if the chart defines one.
*/}}
{{- define "ph._chain" -}}
  {{- $name := .call.blockName -}}
  {{- $chain := list $name -}}
  {{- range $i, $_ := splitList "." $name | rest -}}
    {{- $parent := splitList "." $name | initial | join "." -}}
    {{- if or (contains "@" $name) (and (eq $i 0) (include "ph._isDefined" (list $parent $.context))) -}}
      {{- $chain = prepend $chain $parent -}}
      {{- $name = $parent -}}
    {{- end -}}
  {{- end -}}
  {{- $_ := set .call "chain" $chain -}}
{{- end -}}

{{/* (dict call context): evaluates the call's block, or its chain if it has one. */}}
{{- define "ph._evaluate" -}}
  {{- if .call.chain -}}
    {{- template "ph._mergeBlocks" (dict "call" .call "names" .call.chain "context" .context) -}}
  {{- else -}}
    {{- template "ph._accept" (dict "call" .call "block" (include .call.blockName .context | fromYaml)) -}}
  {{- end -}}
{{- end -}}

{{/*
(list BLOCK .): "true" if the chart defines the block, which is evaluated. No
function tells, but a definition of only white space never replaces another: if
the one made here comes back, there was none.
*/}}
{{- define "ph._isDefined" -}}
  {{- $blank := "\t \t  \t   \t" -}}
  {{- $probe := printf "{{ define %q }}%s{{ end }}{{ include %q . }}" (first .) $blank (first .) -}}
  {{- if ne (tpl $probe (last .)) $blank }}true{{ end -}}
{{- end -}}

{{/* (dict call context): fails unless the call's blocks are defined. */}}
{{- define "ph._requireBlocks" -}}
  {{- range or .call.chain (list .call.blockName) -}}
    {{- if not (include "ph._isDefined" (list . $.context)) -}}
      {{- template "ph._fail" (list $.call (printf "the chart has no {{ define %q }}" .)) -}}
    {{- end -}}
  {{- end -}}
{{- end -}}

{{/*
(dict call args [withRender]): starts a call from `(list BLOCK .)`, or from `.`
alone, which names the block after the calling file. Sets `blockName`,
`context`, `settings`, `strict`, the kind's `schema` and, when a third argument
is wanted, `target` and `kind`.
*/}}
{{- define "ph._arguments" -}}
  {{- $args := .args -}}
  {{- if and (kindIs "map" $args) $args.Template -}}
    {{- $file := base $args.Template.Name -}}
    {{- $args = list (print (trimSuffix (ext $file) $file) ".data") $args -}}
  {{- end -}}
  {{- $kinds := "" -}}
  {{- if kindIs "slice" $args -}}
    {{- range $args }}{{ $kinds = print $kinds (kindOf .) " " }}{{ end -}}
  {{- end -}}
  {{- $want := .withRender | empty | ternary "string map " "string map string " -}}
  {{- if and (eq $kinds $want) (hasKey (index $args 1) "Values") -}}
    {{- $context := index $args 1 -}}
    {{- $_ := set .call "blockName" (first $args) -}}
    {{- $_ = set .call "context" $context -}}
    {{- $_ = set .call "settings" (kindIs "map" $context.Values.ph | ternary $context.Values.ph dict) -}}
    {{- $_ = set .call "strict" .call.settings.strict -}}
    {{- template "ph._readStrictSwitch" .call -}}
    {{- if .withRender -}}
      {{- $_ = set .call "target" (last $args) -}}
      {{- $_ = set .call "kind" (include "ph._kindOfRender" (last $args)) -}}
    {{- end -}}
    {{- with .call.kind -}}
      {{- include (print "ph._keys." .) $.call -}}
    {{- end -}}
  {{- else -}}
    {{- $usage := .withRender | empty | ternary "(list \"BLOCK\" .) or . alone" "(list \"BLOCK\" . \"RENDER\")" -}}
    {{- template "ph._fail" (list .call (printf "call it with %s; inside range or with, write $ for ." $usage)) -}}
  {{- end -}}
{{- end -}}

{{/* (call): prints the call's block through one of the library's kinds, or a chart's own render. */}}
{{- define "ph._renderTarget" -}}
  {{- if .kind -}}
    {{- template "ph._build" . -}}
  {{- else -}}
    {{- print "\n" (include .target .block) "\n" -}}
  {{- end -}}
{{- end -}}

{{/* (list BLOCK . RENDER): one object, with the chart's settings, and the block's name in errors. */}}
{{- define "ph.render" -}}
  {{- $call := dict "render" "ph.render" -}}
  {{- template "ph._arguments" (dict "call" $call "args" . "withRender" true) -}}
  {{- if $call.context -}}
    {{- $_ := set $call "render" $call.target -}}
    {{- template "ph._evaluate" (dict "call" $call "context" $call.context) -}}
    {{- template "ph._renderTarget" $call -}}
  {{- end -}}
{{- end -}}
