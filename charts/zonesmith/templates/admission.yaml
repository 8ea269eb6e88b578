{{- /* YAML reads an unquoted Off as false. A release from before this value has none, under --reuse-values. */}}
{{- $admission := .Values.admission | default dict }}
{{- $mode := $admission.mode | default "Off" | toString }}
{{- if ne $mode "Off" }}
{{- if eq $mode "true" }}
{{- fail "admission.mode is true; give Off, Warn or Deny" }}
{{- end }}
{{- if semverCompare "<1.30.0-0" .Capabilities.KubeVersion.Version }}
{{- fail (printf "admission.mode=%s needs ValidatingAdmissionPolicy, which came with Kubernetes 1.30, and this cluster has %s. Upgrade it, or set admission.mode=Off: a name outside its grant is then still refused, in the object's condition and Events" $mode .Capabilities.KubeVersion.Version) }}
{{- end }}
# An early answer, and no authority: the controller judges every name, whatever this lets by. So
# wherever the two could differ, this policy says nothing.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: zonesmith
  labels:
    {{- include "zonesmith.labels" (list . "zonesmith") | nindent 4 }}
spec:
  failurePolicy: Ignore
  paramKind: {apiVersion: zonesmith.dev/v1alpha1, kind: DNSAccess}
  matchConstraints:
    resourceRules:
    - {apiGroups: [""], resources: [services], apiVersions: ["*"], operations: [CREATE, UPDATE], scope: Namespaced}
    - {apiGroups: [networking.k8s.io], resources: [ingresses], apiVersions: ["*"], operations: [CREATE, UPDATE], scope: Namespaced}
    - {apiGroups: [zonesmith.dev], resources: [dnsnames], apiVersions: ["*"], operations: [CREATE, UPDATE], scope: Namespaced}
    - apiGroups: [gateway.networking.k8s.io]
      resources: [gateways, grpcroutes, httproutes, tcproutes, tlsroutes, udproutes]
      apiVersions: ["*"]
      operations: [CREATE, UPDATE]
      scope: Namespaced
  matchConditions:
  - name: not-being-deleted
    expression: "!has(object.metadata.deletionTimestamp)"
  # A refusal would reach no person, and would stop the controller's other work on the object.
  - name: not-made-by-a-controller
    expression: >-
      request.userInfo.username != "system:serviceaccount:{{ .Release.Namespace }}:zonesmith" &&
      !(has(object.metadata.ownerReferences) && object.metadata.ownerReferences.exists(o, has(o.controller) && o.controller))
  - name: not-opted-out
    expression: >-
      !has(object.metadata.annotations) || !object.metadata.annotations.exists(key,
      key.matches('^(zonesmith[.]dev|(dns[.])?nsx[.]vmware[.]com|external-dns[.](alpha[.])?kubernetes[.]io)/(skip|controller)$'))
  variables:
  # Other projects' keys, and the hosts of Ingresses and routes, may be meant for another DNS controller.
  - name: keys
    expression: >-
      request.resource.resource == 'services' ? ['zonesmith.dev/hostname', 'zonesmith.dev/internal-hostname'] :
      request.resource.resource == 'dnsnames' ? [] : ['zonesmith.dev/hostname']
  # The names of the object, and then those that it had: in lower case, and without a final dot.
  - name: names
    expression: >-
      [dyn(object), dyn(oldObject)].map(o, o == null ? '' :
      request.resource.resource == 'dnsnames' ? o.spec.hostnames.join(',') :
      variables.keys.filter(key, has(o.metadata.annotations) && key in o.metadata.annotations).map(key, string(o.metadata.annotations[key])).join(','))
      .map(text, string(text).lowerAscii().findAll('[^,;\\s]+').map(name, name.endsWith('.') ? name.substring(0, size(name) - 1) : name))
  - name: allowed
    expression: "has(params.status) && has(params.status.allowedDomains) ? params.status.allowedDomains : []"
  # Only plain ASCII is judged. IDNA can map other text, and an A-label that ends in a hyphen, onto an allowed name.
  - name: refused
    expression: >-
      variables.names[0].filter(name,
      name.matches('^[a-z0-9_*./-]{1,253}$') && !name.matches('(^|[.])xn-[^.]*-([.]|$)') &&
      !variables.allowed.exists(domain, name == domain || name.endsWith('.' + domain)) &&
      !(name in variables.names[1]))
  validations:
  - expression: size(variables.refused) == 0
    reason: Forbidden
    message: a hostname does not match any allowed DNS domain in the namespace; see `kubectl get dnsaccess`
    messageExpression: >-
      'hostname "' + variables.refused[0] + '" ' +
      (size(variables.refused) > 1 ? 'and ' + string(size(variables.refused) - 1) + ' more do' : 'does') +
      ' not match any allowed DNS domain in the namespace (' +
      (size(variables.allowed) == 0 ? 'none is allowed; an admin can grant one in a DNSZone' :
      'allowed: ' + [0, 1, 2, 3, 4, 5, 6, 7, 8, 9].filter(i, i < size(variables.allowed)).map(i, string(variables.allowed[i])).join(', ') +
      (size(variables.allowed) > 10 ? ' and ' + string(size(variables.allowed) - 10) + ' more in DNSAccess default' : '')) + ')'
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: zonesmith
  labels:
    {{- include "zonesmith.labels" (list . "zonesmith") | nindent 4 }}
spec:
  policyName: zonesmith
  validationActions: [{{ $mode }}]
  # With no namespace, this is the DNSAccess beside the object.
  paramRef: {name: default, parameterNotFoundAction: Allow}
  {{- with $admission.namespaceSelector }}
  matchResources:
    namespaceSelector:
      {{- toYaml . | nindent 6 }}
  {{- end }}
{{- end }}
