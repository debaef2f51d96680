version: "2"

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - gocheckcompilerdirectives
    - gochecknoinits # the hook starts the binary on every tool call
    - intrange
    - lll
    - misspell
    - nolintlint
    - revive
    - unconvert
    - usestdlibvars
    - wastedassign
  settings:
    revive:
      rules:
        - name: exported
          arguments: [disable-stuttering-check]
        - name: package-comments
        - name: context-as-argument
    lll:
      line-length: 120
      tab-width: 4
    # The order of docs/architecture.md. Each rule names what its packages may not import.
    depguard:
      rules:
        values:
          files: ["**/fleet/*.go", "!$test"]
          allow: [$gostd]
        leaves:
          files:
            - "**/internal/*/*.go"
            - "**/sessionfs/digest/*.go"
            - "**/theme/*.go"
            - "!**/internal/{cli,demo}/*.go"
            - "!$test"
          deny:
            - pkg: fleettop/fleet/
            - pkg: fleettop/sessionfs
            - pkg: fleettop/ui
        reading:
          files: ["**/sessionfs/**", "**/fleet/{price,count,warn,limit}/*.go", "!$test"]
          deny:
            - pkg: fleettop/fleet/model
        model:
          files: ["**/sessionfs/**", "**/fleet/{price,count,warn,limit,meter,model}/*.go", "!$test"]
          deny:
            - pkg: fleettop/fleet/control
            - pkg: fleettop/fleet/sweep
            - pkg: fleettop/fleet/history
            - pkg: fleettop/fleet/engine
        history:
          files: ["**/fleet/history/*.go", "!$test"]
          deny:
            - pkg: fleettop/fleet/control
            - pkg: fleettop/fleet/sweep
            - pkg: fleettop/fleet/engine
        control:
          files: ["**/fleet/control/**", "!$test"]
          deny:
            - pkg: fleettop/fleet/sweep
            - pkg: fleettop/fleet/engine
        sweep:
          files: ["**/fleet/sweep/**", "!$test"]
          deny:
            - pkg: fleettop/fleet/control
            - pkg: fleettop/fleet/engine
        remote:
          files: ["**/fleet/**", "**/sessionfs/**", "!**/fleet/remote/**", "!$test"]
          deny:
            - pkg: fleettop/fleet/remote
        engine:
          files: ["**/fleet/**", "**/sessionfs/**", "!$test"]
          deny:
            - pkg: fleettop/ui
            - pkg: fleettop/theme
            - pkg: fleettop/internal/demo
        ui:
          files: ["**/ui/**", "!$test"]
          list-mode: lax
          allow:
            - fleettop/fleet$
            - fleettop/fleet/sweep/spec
            - fleettop/internal/humanize
            - fleettop/internal/safetext
            - fleettop/theme
            - fleettop/ui/
          deny:
            - pkg: fleettop
        cli:
          files: ["**/{fleet,sessionfs,theme,ui}/**", "**/internal/*/*.go", "!**/internal/cli/*.go", "!$test"]
          deny:
            - pkg: fleettop/internal/cli
        shipped:
          files: ["!**/internal/dev/**", "!$test"]
          deny:
            - pkg: fleettop/internal/dev
    errcheck:
      exclude-functions:
        - (*github.com/gofrs/flock.Flock).Unlock
  exclusions:
    presets:
      - std-error-handling # Close, Flush, fmt.Fprint*, os.Remove and the like

formatters:
  enable:
    - gofmt

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
