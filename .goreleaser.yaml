version: 2
project_name: fleettop

before:
  hooks:
    - go run ./internal/dev/gen -share build/share -version {{ .Version }}

builds:
  - env: [CGO_ENABLED=0]
    goos: [linux, darwin]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags: ["-s -w -X fleettop/internal/cli.version=v{{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"

archives:
  - formats: [tar.gz]
    wrap_in_directory: true
    files:
      - LICENSE
      - README.md
      - docs/*
      - examples/*
      - src: build/share/**/*
        dst: share

nfpms:
  - formats: [deb]
    file_name_template: "{{ .ConventionalFileName }}"
    maintainer: The fleettop authors
    description: |-
      Watch, stop and sweep with Claude Code agents
      A terminal UI that draws the live tree of Claude Code agents with their
      spend and caps, stops runaway ones, and runs one prompt over many items.
    license: MIT
    section: devel
    suggests: [git, bubblewrap, socat]
    contents:
      - { src: build/share/bash-completion/completions/*, dst: /usr/share/bash-completion/completions/ }
      - { src: build/share/fish/vendor_completions.d/*, dst: /usr/share/fish/vendor_completions.d/ }
      - { src: build/share/zsh/site-functions/*, dst: /usr/share/zsh/vendor-completions/ }
      - { src: build/share/man/man1/*, dst: /usr/share/man/man1/ }
      - { src: LICENSE, dst: /usr/share/doc/fleettop/copyright }
      - { src: README.md, dst: /usr/share/doc/fleettop/README.md }
      - { src: docs, dst: /usr/share/doc/fleettop/docs }
      - { src: examples, dst: /usr/share/doc/fleettop/examples }

checksum:
  name_template: checksums.txt

changelog:
  disable: true

# The packages are left in dist/.
release:
  disable: true
