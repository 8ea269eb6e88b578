# Health checks for Argo CD. Merge this into its ConfigMap argocd-cm.
apiVersion: v1
kind: ConfigMap
metadata: {namespace: argocd, name: argocd-cm}
data:
  resource.customizations.health.zonesmith.dev_DNSZone: &ready |
    local waiting = {DNSRecordPending = true, NameServerPending = true, ServiceTerminating = true}
    for _, c in ipairs(obj.status and obj.status.conditions or {}) do
      if c.type == "Ready" and c.observedGeneration == obj.metadata.generation then
        if c.status == "True" then
          return {status = "Healthy", message = c.message}
        end
        return {status = waiting[c.reason] and "Progressing" or "Degraded", message = c.message}
      end
    end
    return {status = "Progressing", message = "Waiting for Zonesmith"}
  resource.customizations.health.zonesmith.dev_DNSName: *ready
  resource.customizations.health.zonesmith.dev_ServiceExposure: *ready
  resource.customizations.health.zonesmith.dev_DNSSource: *ready
