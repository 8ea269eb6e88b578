# A short list, obeyed without waivers. It covers the sandbox module too.
version: "2"

linters:
  default: none
  enable: [depguard, errcheck, errorlint, exhaustive, forbidigo, govet, revive, staticcheck, unparam, unused]
  settings:
    exhaustive:
      default-signifies-exhaustive: true
    forbidigo:
      forbid:
        - pattern: '^(time\.(Now|Since|Until|Sleep|After|AfterFunc|Tick|NewTicker|NewTimer)|metav1\.Now)$'
          msg: "this package is pure: it takes the time as an argument"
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
            - "**/internal/migrate/**"
            - "**/internal/zonefile/**"
          list-mode: lax
          allow:
            - github.com/zonesmith/zonesmith/internal/record
            - github.com/zonesmith/zonesmith/internal/claim
            - github.com/zonesmith/zonesmith/internal/policy
            - github.com/zonesmith/zonesmith/internal/source
            - github.com/zonesmith/zonesmith/internal/ledger
            - github.com/zonesmith/zonesmith/internal/nsxgrant
            - github.com/zonesmith/zonesmith/internal/migrate
            - github.com/zonesmith/zonesmith/internal/zonefile
            # For the names of markers.
            - github.com/zonesmith/zonesmith/internal/marker
            # For tests that run a program.
            - github.com/zonesmith/zonesmith/internal/needs
          deny:
            - {pkg: github.com/zonesmith/zonesmith/internal, desc: "this package is pure, and so is what it imports"}
            - {pkg: k8s.io/client-go, desc: "this package is pure: it takes values, not a client"}
            - {pkg: sigs.k8s.io/controller-runtime, desc: "this package is pure: it takes values, not a client"}
            - {pkg: log, desc: "this package is pure: it returns what happened, and its caller logs"}
            - {pkg: k8s.io/klog, desc: "this package is pure: it returns what happened, and its caller logs"}
            - {pkg: github.com/go-logr, desc: "this package is pure: it returns what happened, and its caller logs"}
        upstream:
          files: ["!$test", "**/internal/record/**", "**/internal/claim/**", "**/internal/policy/**", "**/internal/source/**"]
          deny:
            - {pkg: github.com/zonesmith/zonesmith/internal/ledger, desc: "this package comes before the ledger, and does not know who holds a name"}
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
  exclusions:
    rules:
      # Only the pure packages do without a clock, and their tests may have one.
      - {linters: [forbidigo], path-except: '^internal/(record|claim|policy|source|ledger|nsxgrant|migrate|zonefile)/'}
      - {linters: [forbidigo], path: '_test\.go$'}

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/zonesmith/zonesmith]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
