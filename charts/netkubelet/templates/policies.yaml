{{- range $path, $_ := .Files.Glob "policies/*.yaml" }}
{{- $name := include "netkubelet.policyName" (dict "root" $ "path" $path) }}
{{- $rules := tpl ($.Files.Get $path) $ }}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: {{ $name }}
  labels: {{- include "netkubelet.labels" $ | nindent 4 }}
  annotations:
    {{- /* `kubectl nk verify` works this out again, so a policy's file must not spell out a default of the API server. */}}
    cisco.vk/rules-digest: {{ fromYaml $rules | toJson | sha256sum | quote }}
spec:
  failurePolicy: Fail
  {{- $rules | nindent 2 }}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: {{ $name }}
  labels: {{- include "netkubelet.labels" $ | nindent 4 }}
spec:
  policyName: {{ $name }}
  validationActions: [Deny]
  {{- if hasPrefix "locks" (base $path) }}
  paramRef: {selector: {}, parameterNotFoundAction: Allow}
  {{- end }}
{{- end }}
