name: ci
# No push starts it, so that whoever pushes a copy of gitbeat for its Action is billed for nothing.
on:
  pull_request:
  workflow_dispatch:
permissions:
  contents: read
jobs:
  ci:
    runs-on: ubuntu-24.04
    timeout-minutes: 25
    steps:
      - uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2
        with:
          persist-credentials: false
      - uses: actions/setup-python@a309ff8b426b58ec0e2a45f0f869d46889d02405 # v6.2.0
        with:
          python-version: "3.11"
      - uses: mamba-org/setup-micromamba@v2 # zizmor: ignore[unpinned-uses] this job has no secret
        with:
          init-shell: none
      # Ubuntu's AppArmor would keep bubblewrap from starting.
      - run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - run: .ci/run
  # The gate and the hooks, where there is no bubblewrap, no /proc and no GNU tools.
  macos:
    runs-on: macos-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2
        with:
          persist-credentials: false
      - uses: actions/setup-python@a309ff8b426b58ec0e2a45f0f869d46889d02405 # v6.2.0
        with:
          python-version: "3.11"
      - run: make .venv/.ready
      - run: .venv/bin/pytest -q -n auto tests/bot/agent_hooks tests/bot/clone_gate tests/core/gate
        env:
          CI: "" # A test that needs a program which is missing may skip here.
