version: "2"

run:
  timeout: 10m

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

linters:
  default: standard
  disable: [govet] # go vet runs on its own.
  enable:
    - asciicheck
    - bidichk
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - exhaustive
    - forbidigo
    - gocheckcompilerdirectives
    - gocognit
    - gocritic
    - godox
    - intrange
    - makezero
    - mirror
    - misspell
    - modernize
    - nilnesserr
    - noctx
    - nolintlint
    - nosprintfhostport
    - reassign
    - revive
    - rowserrcheck
    - sloglint
    - thelper
    - unconvert
    - usestdlibvars
    - usetesting
    - wastedassign

  settings:
    depguard:
      rules:
        everywhere:
          deny:
            - {pkg: io/ioutil, desc: use io and os}
            - {pkg: math/rand$, desc: use math/rand/v2 or crypto/rand}
            - {pkg: github.com/pkg/errors, desc: use errors and fmt}
        test-support:
          files: ["!$test", "!**/infra/testenv/**", "!**/*test/*.go"]
          deny:
            - {pkg: github.com/drover/drover/infra/testenv, desc: only tests use it}

        # The layers. Tests may cross them, to run against real things.
        app:
          files: ["${base-path}/app/**", "!$test", "!**/markdowntest/**"]
          list-mode: lax
          allow: [github.com/drover/drover/app/]
          deny:
            - {pkg: github.com/drover/drover/, desc: app imports no other layer}
            - {pkg: database/sql, desc: declare the interface that the use case needs}
            - {pkg: os/exec, desc: declare the interface that the use case needs}
            - {pkg: github.com/google/go-github, desc: declare the interface that the use case needs}
        pure:
          files:
            - "${base-path}/app/board/**"
            - "${base-path}/app/forge/**"
            - "${base-path}/app/job/**"
            - "${base-path}/app/landing/**"
            - "${base-path}/app/oneoff/**"
            - "${base-path}/app/prose/**"
            - "${base-path}/app/rule/**"
            - "${base-path}/app/markdown/**"
            - "${base-path}/app/policy/**"
            - "${base-path}/app/portfolio/**"
            - "${base-path}/app/retro/**"
            - "${base-path}/app/routine/**"
            - "${base-path}/app/spec/**"
            - "${base-path}/app/train/**"
            - "!$test"
          list-mode: lax
          allow: [net/url, net/netip]
          deny:
            - {pkg: context, desc: a pure package waits for nothing}
            - {pkg: crypto/rand, desc: a pure package gives the same answer every time}
            - {pkg: math/rand, desc: a pure package gives the same answer every time}
            - {pkg: io/fs, desc: a pure package does no I/O}
            - {pkg: log, desc: a pure package does no I/O}
            - {pkg: net, desc: a pure package does no I/O}
            - {pkg: os, desc: a pure package does no I/O}
            - {pkg: syscall, desc: a pure package does no I/O}
        board:
          files: ["${base-path}/app/board/**", "${base-path}/app/portfolio/**", "${base-path}/app/retro/**", "${base-path}/app/routine/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/drover/drover/app/board
            - github.com/drover/drover/app/forge
            - github.com/drover/drover/app/landing
            - github.com/drover/drover/app/prose
            - github.com/drover/drover/app/rule
            - github.com/drover/drover/app/job
            - github.com/drover/drover/app/markdown
            - github.com/drover/drover/app/policy
            - github.com/drover/drover/app/spec
            - github.com/drover/drover/app/train
          deny:
            - {pkg: github.com/drover/drover/, desc: "imports run from use cases to board, never back"}
        landing:
          files: ["${base-path}/app/landing/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/drover/drover/app/forge
            - github.com/drover/drover/app/job
            - github.com/drover/drover/app/markdown
            - github.com/drover/drover/app/policy
            - github.com/drover/drover/app/prose
            - github.com/drover/drover/app/rule
            - github.com/drover/drover/app/spec
            - github.com/drover/drover/app/train
          deny:
            - {pkg: github.com/drover/drover/, desc: landing knows no issue and no card}
        rule:
          files: ["${base-path}/app/rule/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/drover/drover/app/forge
            - github.com/drover/drover/app/job
            - github.com/drover/drover/app/policy
          deny:
            - {pkg: github.com/drover/drover/, desc: board and landing share it; it knows neither}
        forge:
          files: ["${base-path}/app/forge/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/drover/drover/app/job
            - github.com/drover/drover/app/policy
            - github.com/drover/drover/app/prose
          deny:
            - {pkg: github.com/drover/drover/, desc: forge is plain data}
        prose:
          files: ["${base-path}/app/prose/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/drover/drover/app/markdown
          deny:
            - {pkg: github.com/drover/drover/, desc: prose only words things}
        below-board:
          files:
            - "${base-path}/app/job/**"
            - "${base-path}/app/markdown/**"
            - "${base-path}/app/policy/**"
            - "${base-path}/app/spec/**"
            - "!$test"
            - "!**/markdowntest/**"
          list-mode: lax
          allow:
            - github.com/drover/drover/app/job
            - github.com/drover/drover/app/markdown
            - github.com/drover/drover/app/spec
          deny:
            - {pkg: github.com/drover/drover/, desc: "imports run from board to here, never back"}
        runner:
          files: ["${base-path}/runner/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/drover/drover/app/job
            - github.com/drover/drover/app/markdown
            - github.com/drover/drover/runner
          deny:
            - {pkg: github.com/drover/drover/, desc: the runner knows the service only through app/job; app/markdown is its parser}
        handlers:
          files: ["${base-path}/handlers/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/drover/drover/app/
            - github.com/drover/drover/handlers
          deny:
            - {pkg: github.com/drover/drover/, desc: handlers call use cases; cmd wires in the rest}
        store:
          files: ["${base-path}/store/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/drover/drover/app/
            - github.com/drover/drover/store
          deny:
            - {pkg: github.com/drover/drover/, desc: the store serves app and knows no other layer}
        infra:
          files: ["${base-path}/infra/**", "!${base-path}/infra/sim/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/drover/drover/app/
            - github.com/drover/drover/infra/
          deny:
            - {pkg: github.com/drover/drover/, desc: infra serves app and knows no other layer}
            - {pkg: github.com/drover/drover/infra/sim, desc: the product never knows that it is simulated}
        simulator:
          files: ["${base-path}/infra/sim/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/drover/drover/infra/sim
            - github.com/drover/drover/infra/testenv
          deny:
            - {pkg: github.com/drover/drover/, desc: a simulator that shares the product's code shares its mistakes}
    exhaustive:
      default-signifies-exhaustive: true
    forbidigo:
      analyze-types: true
      forbid:
        - {pattern: '^time\.(Now|Since|Until|Sleep|After|AfterFunc|Tick|NewTimer|NewTicker)$', msg: a pure package is told the time}
    gocognit:
      min-complexity: 30
    nolintlint:
      require-explanation: true
      require-specific: true
    thelper:
      test: {begin: false}
      tb: {begin: false, name: false}

  exclusions:
    presets: [std-error-handling]
    paths: [node_modules]
    rules:
      - linters: [forbidigo]
        path-except: ^app/(board|forge|job|landing|markdown|policy|portfolio|prose|retro|routine|rule|spec|train)/
      - linters: [revive]
        text: 'exported method \w+\.Purpose should have comment' # The interface has it.
