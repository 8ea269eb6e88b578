bare:
  conditions:
  - lastTransitionTime: "2026-12-29T06:56:17Z"
    message: ""
    observedGeneration: 1
    reason: ZoneReady
    status: "True"
    type: Ready
  names: 26
  ownerID: east
builtin:
  conditions:
  - lastTransitionTime: "2026-12-29T06:56:16Z"
    message: ""
    observedGeneration: 1
    reason: ZoneReady
    status: "True"
    type: Ready
  delegation:
  - builtin.example. 3600 IN NS ns1.builtin.example.
  - builtin.example. 3600 IN NS ns2.example.net.
  - ns1.builtin.example. 3600 IN A 192.0.2.53
  - ns1.builtin.example. 3600 IN AAAA 2001:db8::53
  names: 35
  ownerID: east
builtin-internal:
  conditions:
  - lastTransitionTime: "2026-12-29T06:56:16Z"
    message: ""
    observedGeneration: 1
    reason: ZoneReady
    status: "True"
    type: Ready
  names: 2
  ownerID: east
default:
  conditions:
  - lastTransitionTime: "2026-12-29T06:56:17Z"
    message: ""
    observedGeneration: 1
    reason: ZoneReady
    status: "True"
    type: Ready
  names: 35
  ownerID: east
encrypted:
  conditions:
  - lastTransitionTime: "2026-12-29T06:56:17Z"
    message: ""
    observedGeneration: 1
    reason: ZoneReady
    status: "True"
    type: Ready
  names: 25
  ownerID: east
nsx:
  conditions:
  - lastTransitionTime: "2026-12-29T06:56:17Z"
    message: ""
    observedGeneration: 1
    reason: ZoneReady
    status: "True"
    type: Ready
  names: 19
  ownerID: east
prefix:
  conditions:
  - lastTransitionTime: "2026-12-29T06:56:17Z"
    message: ""
    observedGeneration: 1
    reason: ZoneReady
    status: "True"
    type: Ready
  names: 25
  ownerID: stated
suffix:
  conditions:
  - lastTransitionTime: "2026-12-29T06:56:16Z"
    message: ""
    observedGeneration: 1
    reason: ZoneReady
    status: "True"
    type: Ready
  names: 24
  ownerID: east
template:
  conditions:
  - lastTransitionTime: "2026-12-29T06:56:17Z"
    message: ""
    observedGeneration: 1
    reason: ZoneReady
    status: "True"
    type: Ready
  names: 25
  ownerID: east
