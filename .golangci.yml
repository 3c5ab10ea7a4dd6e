version: "2"
run:
  build-tags: [realmodel, realplugins, realrepos, record]
  allow-parallel-runners: true
linters:
  default: standard
  enable: [bodyclose, copyloopvar, errorlint, gocritic, intrange, misspell, modernize, nilerr, nolintlint, revive, unconvert, unparam, usestdlibvars]
  settings:
    misspell:
      ignore-rules: [cancelled]
    staticcheck:
      # ST1005: errors here are whole messages for people and models, often of several sentences.
      checks: [all, -ST1005]
  exclusions:
    presets: [std-error-handling]
    rules:
      - linters: [revive]
        text: "^error-strings"
formatters:
  enable: [gofmt]
issues:
  max-same-issues: 0
