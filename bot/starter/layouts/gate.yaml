# Written by `gitbeat init --gate`. It needs no secret, so it is safe on pull requests from forks.
name: gitbeat gate
on:
  pull_request:
  merge_group:
permissions:
  contents: read
jobs:
  gate:
    runs-on: ubuntu-24.04
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2
        with:
          fetch-depth: 0
          persist-credentials: false
      # Install any toolchain that the runner lacks here.
{% for line in installs %}
      - run: {{ line }}
{% endfor %}
      - uses: {{ source }}
        with:
          command: gate
          # With true, a finding about the tests fails the job too.
          strict: false
