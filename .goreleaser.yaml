# goreleaser release --snapshot --clean   builds every package into dist/
version: 2
project_name: llmproxy

before:
  hooks:
    - mkdir -p .cache/completions
    - sh -c 'for shell in bash zsh fish powershell; do go run ./cmd/llmproxy completion $shell > .cache/completions/llmproxy.$shell || exit; done'

builds:
  - main: ./cmd/llmproxy
    env: [CGO_ENABLED=0]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags: ["-s -w -X main.version={{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"

archives:
  - formats: [tar.gz]
    format_overrides:
      - {goos: windows, formats: [zip]}
    wrap_in_directory: true
    files:
      - LICENSE
      - "*.md"
      - deploy/*/*
      - docs/*
      - configs/*.yaml
      - configs/*.json
      - {src: .cache/completions/*, dst: completions, strip_parent: true}

nfpms:
  - formats: [deb]
    description: Reverse proxy that defends LLM applications against prompt injection
    maintainer: The llmproxy authors
    license: MIT
    section: net
    dependencies: [ca-certificates]
    scripts:
      postinstall: deploy/systemd/postinst
      preremove: deploy/systemd/prerm
    contents:
      - {src: deploy/systemd/llmproxy.service, dst: /usr/lib/systemd/system/llmproxy.service}
      - {src: deploy/systemd/environment, dst: /etc/llmproxy/environment, type: config|noreplace, file_info: {mode: 0600}}
      - {src: configs/default.yaml, dst: /etc/llmproxy/policy.yaml, type: config|noreplace, file_info: {mode: 0644}}
      - {src: configs/policy.schema.json, dst: /etc/llmproxy/policy.schema.json, type: config}
      - {src: configs/*.yaml, dst: /usr/share/doc/llmproxy/configs/}
      - {src: configs/policy.schema.json, dst: /usr/share/doc/llmproxy/configs/policy.schema.json}
      - {src: docs/*, dst: /usr/share/doc/llmproxy/docs/}
      - {src: "./*.md", dst: /usr/share/doc/llmproxy/}
      - {src: deploy/prometheus/*, dst: /usr/share/doc/llmproxy/deploy/prometheus/}
      - {src: deploy/grafana/*, dst: /usr/share/doc/llmproxy/deploy/grafana/}
      - {src: deploy/nginx/*, dst: /usr/share/doc/llmproxy/deploy/nginx/}
      - {src: LICENSE, dst: /usr/share/doc/llmproxy/copyright}
      - {src: .cache/completions/llmproxy.bash, dst: /usr/share/bash-completion/completions/llmproxy}
      - {src: .cache/completions/llmproxy.zsh, dst: /usr/share/zsh/vendor-completions/_llmproxy}
      - {src: .cache/completions/llmproxy.fish, dst: /usr/share/fish/vendor_completions.d/llmproxy.fish}

# Packages are only built: there is no forge to publish them to.
release:
  disable: true
changelog:
  disable: true
