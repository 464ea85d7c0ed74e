version: "2"
linters:
  enable: [bodyclose, copyloopvar, depguard, errorlint, misspell, nilerr, nolintlint, revive, unconvert, usestdlibvars, wastedassign]
  settings:
    # The layers of docs/architecture.md.
    depguard:
      rules:
        base:
          files: ['**/internal/{diag,value,fsx,gitx,parallel,proc,screen,mcpclient,yamlx,schema,expr}/**', '**/engine/llm/**', '!$test']
          list-mode: lax
          deny: [{pkg: skillrun/engine}, {pkg: skillrun/builtin}, {pkg: skillrun/planner}]
          allow: [skillrun/engine/llm]
        vocabulary:
          files: ['**/engine/{skill,config,dag}/**', '**/internal/{files,prompting,wire}/**', '!$test']
          list-mode: lax
          deny: [{pkg: skillrun/engine}, {pkg: skillrun/builtin}, {pkg: skillrun/planner}]
          allow: [skillrun/engine/llm, skillrun/engine/skill, skillrun/engine/config, skillrun/engine/dag]
        parts:
          files: ['**/engine/{catalog,store}/**', '**/builtin/**', '**/planner/selector/**', '!$test']
          deny: [{pkg: skillrun/engine$}, {pkg: skillrun/planner$}, {pkg: skillrun/planner/agent}]
        drivers:
          files: ['**/engine/**', '**/planner/**', '**/builtin/**', '**/internal/{eval,examples,keep,score}/**', '!$test']
          deny: [{pkg: skillrun/engine/setup}, {pkg: skillrun/internal/lint}, {pkg: skillrun/internal/cardtest}, {pkg: skillrun/internal/temporal}]
        app:
          files: ['!**/internal/{server,lsp,cli,bench}/**', '!$test']
          deny: [{pkg: skillrun/internal/app}, {pkg: skillrun/internal/server}, {pkg: skillrun/internal/lsp}, {pkg: skillrun/internal/console}]
    errcheck:
      exclude-functions: [fmt.Fprint, fmt.Fprintf, fmt.Fprintln]
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
