{{/*
(dict call visit [override]): the slot loop. It evaluates the call's block for each slot,
default first, and includes `visit` with that slot's call unless the block has
a SKIP key.
*/}}
{{- define "ph._eachSlot" -}}
  {{- $scope := dict "call" .call -}}
  {{- template "ph._openScope" $scope -}}
  {{- $slugs := dict -}}
  {{- range $i, $name := $scope.names -}}
    {{- $call := set (omit $.call) "slot" $name -}}
    {{- $slug := include "ph._slug" $name -}}
    {{- if not $slug -}}
      {{- template "ph._fail" (list $call "a slot's name needs an ASCII letter or a digit") -}}
    {{- else if hasKey $slugs $slug -}}
      {{- template "ph._fail" (list $call (printf "its slug %q is also that of the slot %q; rename one of them" $slug (get $slugs $slug))) -}}
    {{- end -}}
    {{- $_ := set $slugs $slug $name -}}
    {{- $entry := dict "scope" $scope "call" $call "slug" $slug -}}
    {{- /* Looking for a block evaluates it, so that needs a slot. */ -}}
    {{- if eq $i 0 -}}
      {{- template "ph._enterSlot" $entry -}}
      {{- if $.override -}}
        {{- template "ph._chain" $entry -}}
        {{- $_ = set $.call "chain" $call.chain -}}
      {{- end -}}
      {{- template "ph._requireBlocks" $entry -}}
    {{- end -}}
    {{- template "ph._enterSlot" $entry -}}
    {{- template "ph._evaluate" $entry -}}
    {{- if not (hasKey $call.block "SKIP") -}}
      {{- include $.visit $call -}}
    {{- end -}}
  {{- end -}}
{{- end -}}

{{/* (dict render args [kind] [override]): what every multi-slot render does. */}}
{{- define "ph._renderSlots" -}}
  {{- $call := dict "render" .render "kind" .kind "owners" dict "selectors" dict -}}
  {{- template "ph._arguments" (dict "call" $call "args" .args "withRender" (not .kind)) -}}
  {{- if $call.context -}}
    {{- template "ph._eachSlot" (dict "call" $call "visit" "ph._renderSlot" "override" .override) -}}
  {{- end -}}
{{- end -}}

{{- define "ph._renderSlot" -}}
  {{- "\n---" -}}
  {{- template "ph._renderTarget" . -}}
  {{- /* Two slots that share an object would overwrite each other in the cluster. */ -}}
  {{- with and .object .object.metadata -}}
    {{- $id := print .namespace "/" .name -}}
    {{- if and .name (hasKey $.owners $id) -}}
      {{- template "ph._fail" (list $ (printf "the slot %q already has the name %q; build the name with ph.slot.name, or SKIP one slot" (get $.owners $id) .name)) -}}
    {{- end -}}
    {{- $_ := set $.owners $id $.slot -}}
  {{- end -}}
  {{- if and .strict .object -}}
    {{- template "ph._claimSelector" . -}}
  {{- end -}}
{{- end -}}

{{/* (call): fails if an earlier slot's workload has this selector, since each would count the other's pods as its own. */}}
{{- define "ph._claimSelector" -}}
  {{- $isWorkload := has .kind (list "deployment" "statefulset" "daemonset" "job") -}}
  {{- with and $isWorkload (kindIs "map" .object.spec) .object.spec.selector -}}
    {{- /* An object with no namespace goes into the release's. */ -}}
    {{- $namespace := or (and $.object.metadata $.object.metadata.namespace) (and $.context.Release $.context.Release.Namespace) -}}
    {{- $id := toJson (list $namespace .) -}}
    {{- if hasKey $.selectors $id -}}
      {{- template "ph._fail" (list $ (printf "the slot %q already has this selector, so both would pick the same pods; add the label slot: {{ .Values.Slot.Slug | quote }} to it" (get $.selectors $id))) -}}
    {{- end -}}
    {{- $_ := set $.selectors $id $.slot -}}
  {{- end -}}
{{- end -}}

{{/* (list KIND ARGUMENTS) */}}
{{- define "ph._multiSlot" -}}
  {{- template "ph._renderSlots" (dict "render" (printf "ph.%s_multi_slot.render" (first .)) "kind" (first .) "args" (last .)) -}}
{{- end -}}

{{/* (list KIND ARGUMENTS) */}}
{{- define "ph._multiSlotOverride" -}}
  {{- template "ph._renderSlots" (dict "render" (printf "ph.%s_multi_slot_override.render" (first .)) "kind" (first .) "args" (last .) "override" true) -}}
{{- end -}}

{{- define "ph.multi_slot.render" -}}
  {{- template "ph._renderSlots" (dict "render" "ph.multi_slot.render" "args" .) -}}
{{- end -}}

{{- define "ph.multi_slot_override.render" -}}
  {{- template "ph._renderSlots" (dict "render" "ph.multi_slot_override.render" "args" . "override" true) -}}
{{- end -}}

{{/* (list BLOCK .): a one-line list of each slot's block, for an object that all slots share. */}}
{{- define "ph.multi_slot.list" -}}
  {{- $call := dict "render" "ph.multi_slot.list" -}}
  {{- template "ph._arguments" (dict "call" $call "args" .) -}}
  {{- if $call.context -}}
    {{- printf "[%s]" (include "ph._eachSlot" (dict "call" $call "visit" "ph._listSlot") | trimSuffix ",") -}}
  {{- end -}}
{{- end -}}

{{- define "ph._listSlot" -}}
  {{- template "ph._json" (list .block) }},
{{- end -}}
