# The team's part. Each loadBalancerIP only fixes the address that the demo
# shows: on a real cluster, leave it out.
apiVersion: v1
kind: Service
metadata:
  name: storefront
  namespace: test1
  annotations:
    zonesmith.dev/hostname: httpbin.example.com
spec:
  type: LoadBalancer
  loadBalancerIP: 192.0.2.13
  selector: {app: storefront}
  ports:
  - port: 80
---
# These two have no names yet. To give one a name:
#   kubectl -n test1 annotate service httpbin zonesmith.dev/hostname=my-svc.example.com
apiVersion: v1
kind: Service
metadata:
  name: httpbin
  namespace: test1
spec:
  type: LoadBalancer
  loadBalancerIP: 192.0.2.14
  selector: {app: httpbin}
  ports:
  - port: 80
---
apiVersion: v1
kind: Service
metadata:
  name: curl
  namespace: test1
spec:
  type: LoadBalancer
  loadBalancerIP: 192.0.2.15
  selector: {app: curl}
  ports:
  - port: 80
