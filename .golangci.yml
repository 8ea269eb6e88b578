# A short list, obeyed without waivers. It covers the sandbox module too.
version: "2"

linters:
  default: none
  enable: [depguard, errcheck, errorlint, exhaustive, govet, revive, staticcheck, unparam, unused]
  settings:
    exhaustive:
      default-signifies-exhaustive: true
    depguard:
      rules:
        pure:
          files:
            - "**/internal/record/**"
            - "**/internal/claim/**"
            - "**/internal/policy/**"
            - "**/internal/source/**"
            - "**/internal/ledger/**"
            - "**/internal/nsxgrant/**"
          deny:
            - {pkg: k8s.io/client-go, desc: "this package is pure: it takes values, not a client"}
            - {pkg: sigs.k8s.io/controller-runtime, desc: "this package is pure: it takes values, not a client"}
            - {pkg: log, desc: "this package is pure: it returns what happened, and its caller logs"}
            - {pkg: k8s.io/klog, desc: "this package is pure: it returns what happened, and its caller logs"}
            - {pkg: github.com/go-logr, desc: "this package is pure: it returns what happened, and its caller logs"}
        flow:
          files: ["!$test", "**/internal/backend/**", "**/internal/marker/**", "**/internal/nameserver/**"]
          deny:
            - {pkg: github.com/zonesmith/zonesmith/internal/claim, desc: "this package stores records, and does not know who wants them"}
            - {pkg: github.com/zonesmith/zonesmith/internal/source, desc: "this package stores records, and does not know who wants them"}
            - {pkg: github.com/zonesmith/zonesmith/internal/ledger, desc: "this package stores records, and does not know who wants them"}
            - {pkg: github.com/zonesmith/zonesmith/internal/publisher, desc: "this package stores records, and does not know who wants them"}
            - {pkg: github.com/zonesmith/zonesmith/internal/controller, desc: "this package stores records, and does not know who wants them"}
        public:
          files: ["!$test", "**/api/v1alpha1/*.go", "**/expose/*.go"]
          deny:
            - {pkg: github.com/zonesmith/zonesmith/internal, desc: "a public package stands alone"}

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/zonesmith/zonesmith]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
