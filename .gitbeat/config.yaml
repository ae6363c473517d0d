# yaml-language-server: $schema=schemas/config.schema.json
commands:
  setup: make .venv/.ready
  format: .venv/bin/ruff format .
  lint: .venv/bin/ruff check . && .venv/bin/mypy && .venv/bin/lint-imports
  test: .venv/bin/pytest -q -n auto
  test_one: .venv/bin/pytest -q {id}
high_risk: [/core/log/, /core/gate/, /core/workspace/]
always_owned: [requirements.lock]
derived:
  - sources: [core/config.py, core/plan/model.py, core/plan/outline.py, core/log/events, core/log/shapes.py, core/verdict.py, core/log/schemas.py]
    outputs: [core/schemas/*.json]
    run: PATH=".venv/bin:$PATH" gitbeat schema
