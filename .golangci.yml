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
          files: ["**/internal/core/**", "**/internal/cli/migrate/**", "**/internal/cli/zonefile/**"]
          list-mode: lax
          allow:
            - github.com/zonesmith/zonesmith/internal/core
            - github.com/zonesmith/zonesmith/internal/cli/migrate
            - github.com/zonesmith/zonesmith/internal/cli/zonefile
            # For the names of markers.
            - github.com/zonesmith/zonesmith/internal/backend/marker
            # For tests that run a program.
            - github.com/zonesmith/zonesmith/internal/testkit/needs
          deny:
            - {pkg: github.com/zonesmith/zonesmith/internal, desc: "this package is pure, and so is what it imports"}
            - {pkg: k8s.io/client-go, desc: "this package is pure: it takes values, not a client"}
            - {pkg: sigs.k8s.io/controller-runtime, desc: "this package is pure: it takes values, not a client"}
            - {pkg: log, desc: "this package is pure: it returns what happened, and its caller logs"}
            - {pkg: k8s.io/klog, desc: "this package is pure: it returns what happened, and its caller logs"}
            - {pkg: github.com/go-logr, desc: "this package is pure: it returns what happened, and its caller logs"}
        upstream:
          files: ["!$test", "**/internal/core/record/**", "**/internal/core/claim/**", "**/internal/core/policy/**", "**/internal/core/source/**"]
          deny:
            - {pkg: github.com/zonesmith/zonesmith/internal/core/ledger, desc: "this package comes before the ledger, and does not know who holds a name"}
        # Each layer lists all that it may import from internal/.
        nameserver:
          files: ["!$test", "**/internal/nameserver/**"]
          list-mode: lax
          allow:
            - github.com/zonesmith/zonesmith/internal/nameserver
            - github.com/zonesmith/zonesmith/internal/core/record
          deny:
            - {pkg: github.com/zonesmith/zonesmith/internal, desc: "the name server knows records, and not where they come from"}
        backend:
          files: ["!$test", "**/internal/backend/**"]
          list-mode: lax
          allow:
            - github.com/zonesmith/zonesmith/internal/backend
            - github.com/zonesmith/zonesmith/internal/core/record
            - github.com/zonesmith/zonesmith/internal/core/policy
            - github.com/zonesmith/zonesmith/internal/builtin/store
            - github.com/zonesmith/zonesmith/internal/builtin/config
            - github.com/zonesmith/zonesmith/internal/nameserver/tsig
            - github.com/zonesmith/zonesmith/internal/testkit
          deny:
            - {pkg: github.com/zonesmith/zonesmith/internal, desc: "a backend stores records, and does not know who wants them"}
        builtin-store:
          files: ["!$test", "**/internal/builtin/store/**", "**/internal/builtin/config/**"]
          list-mode: lax
          allow:
            - github.com/zonesmith/zonesmith/internal/backend$
            - github.com/zonesmith/zonesmith/internal/builtin/store
            - github.com/zonesmith/zonesmith/internal/builtin/config
            - github.com/zonesmith/zonesmith/internal/nameserver
            - github.com/zonesmith/zonesmith/internal/core/record
            - github.com/zonesmith/zonesmith/internal/core/policy
          deny:
            - {pkg: github.com/zonesmith/zonesmith/internal, desc: "backend/open imports this package, so it must not know who wants records either"}
        builtin:
          files: ["!$test", "**/internal/builtin/**"]
          list-mode: lax
          allow:
            - github.com/zonesmith/zonesmith/internal/backend
            - github.com/zonesmith/zonesmith/internal/builtin
            - github.com/zonesmith/zonesmith/internal/nameserver
            - github.com/zonesmith/zonesmith/internal/core
            - github.com/zonesmith/zonesmith/internal/kube
          deny:
            - {pkg: github.com/zonesmith/zonesmith/internal, desc: "every replica runs the built-in server, with no ledger and no publisher"}
        publisher:
          files: ["!$test", "**/internal/publisher/**"]
          list-mode: lax
          allow:
            - github.com/zonesmith/zonesmith/internal/backend$
            - github.com/zonesmith/zonesmith/internal/core
            - github.com/zonesmith/zonesmith/internal/kube/metrics
          deny:
            - {pkg: github.com/zonesmith/zonesmith/internal, desc: "the publisher knows the ledger and the backend contract, and no provider"}
        engine:
          files: ["!$test", "**/internal/engine/**"]
          list-mode: lax
          allow:
            - github.com/zonesmith/zonesmith/internal/core
            - github.com/zonesmith/zonesmith/internal/publisher
          deny:
            - {pkg: github.com/zonesmith/zonesmith/internal, desc: "the controller, the commands and the simulation share the engine, so it depends on none of them"}
        kube:
          files: ["!$test", "**/internal/kube/**"]
          list-mode: lax
          allow:
            - github.com/zonesmith/zonesmith/internal/kube
            - github.com/zonesmith/zonesmith/internal/core/decode
            - github.com/zonesmith/zonesmith/internal/core/roundrobin
          deny:
            - {pkg: github.com/zonesmith/zonesmith/internal, desc: "kube is plumbing for Kubernetes, and knows nothing of DNS"}
        nodes:
          files: ["!$test", "**/internal/nodes/**"]
          list-mode: lax
          allow:
            - github.com/zonesmith/zonesmith/internal/nodes
            - github.com/zonesmith/zonesmith/internal/kube
            - github.com/zonesmith/zonesmith/internal/testkit
          deny:
            - {pkg: github.com/zonesmith/zonesmith/internal, desc: "zonesmith-nodes shares only kube with zonesmith"}
        controller:
          files: ["!$test", "**/internal/controller/**"]
          list-mode: lax
          allow:
            - github.com/zonesmith/zonesmith/internal/backend
            - github.com/zonesmith/zonesmith/internal/builtin
            - github.com/zonesmith/zonesmith/internal/controller
            - github.com/zonesmith/zonesmith/internal/core
            - github.com/zonesmith/zonesmith/internal/engine
            - github.com/zonesmith/zonesmith/internal/kube
            - github.com/zonesmith/zonesmith/internal/nameserver
            - github.com/zonesmith/zonesmith/internal/publisher
          deny:
            - {pkg: github.com/zonesmith/zonesmith/internal, desc: "the commands start the controller, and not the other way round"}
        public:
          files: ["!$test", "**/api/v1alpha1/*.go", "**/expose/*.go"]
          deny:
            - {pkg: github.com/zonesmith/zonesmith/internal, desc: "a public package stands alone"}
  exclusions:
    rules:
      # Only the pure packages do without a clock, and their tests may have one.
      - {linters: [forbidigo], path-except: '^internal/(core|cli/migrate|cli/zonefile)/'}
      - {linters: [forbidigo], path: '_test\.go$'}

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/zonesmith/zonesmith]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
