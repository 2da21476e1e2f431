version: "2"
linters:
  default: standard
  enable: [errorlint, forbidigo, nilerr, unconvert]
  settings:
    forbidigo:
      forbid:
        - pattern: ^rapid\.(Make)?Check$
          msg: Use propertytest.Check, which has a fixed seed.
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt]
