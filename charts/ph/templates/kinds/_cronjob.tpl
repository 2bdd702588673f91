{{- define "ph.cronjob.render" }}{{ template "ph._render" (list "cronjob" .) }}{{ end -}}
{{- define "ph.cronjob_multi_slot.render" }}{{ template "ph._multiSlot" (list "cronjob" .) }}{{ end -}}
{{- define "ph.cronjob_multi_slot_override.render" }}{{ template "ph._multiSlotOverride" (list "cronjob" .) }}{{ end -}}

{{- define "ph._keys.cronjob" -}}
  {{- template "ph._declareKind" (dict "call" . "apiVersion" "batch/v1" "kind" "CronJob"
    "required" (list "schedule")
    "defaults" (dict "suspend" false)
    "keys" (dict
      "schedule" "string"
      "suspend" "bool"
      "timeZone" "string"
      "successfulJobsHistoryLimit" "int"
      "failedJobsHistoryLimit" "int"
      "startingDeadlineSeconds" "int"
      "concurrencyPolicy" "string"
    )) -}}
  {{- template "ph._declareVersion" . -}}
  {{- template "ph._declareJob" . -}}
{{- end -}}

{{- define "ph._kind.cronjob" -}}
  {{- if lt .in.version 21 -}}
    {{- $_ := set .object "apiVersion" "batch/v1beta1" -}}
  {{- end -}}
  {{- $spec := pick .in "schedule" "suspend" "timeZone" "successfulJobsHistoryLimit" "failedJobsHistoryLimit" "startingDeadlineSeconds" "concurrencyPolicy" -}}
  {{- /* prefapp-helm printed a schedule bare, so one that starts with * had to bring its own quotes. */ -}}
  {{- with $spec.schedule -}}
    {{- $_ := set $spec "schedule" (regexReplaceAll `^\s*(?:'(.*)'|"(.*)")\s*$` . "${1}${2}") -}}
  {{- end -}}
  {{- $job := dict -}}
  {{- template "ph._jobSpec" (dict "call" . "into" $job) -}}
  {{- $_ := set .object "spec" (set $spec "jobTemplate" $job) -}}
{{- end -}}
