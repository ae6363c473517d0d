# Written by `gitbeat init --actions`, and yours to edit.
# The sweep finds what started no job. It has a file of its own, since after 60 idle days GitHub disables
# the whole of a public repository's workflow that has a schedule.
name: gitbeat sweep

on:
  schedule:
    - cron: "17 * * * *"
  workflow_dispatch:

permissions: {}

jobs:
  gitbeat:
    uses: ./{{ path }}
    secrets: inherit # zizmor: ignore[secrets-inherit] the other file is this repository's own
    permissions:
{% include "permissions.yaml" %}
