{% macro value(expression) %}{{ "${{ " ~ expression ~ " }}" }}{% endmacro %}
{% set body = "github.event.comment.body || github.event.review.body || github.event.issue.body || github.event.pull_request.body" %}
# Written by `gitbeat init --actions`, and yours to edit.
name: gitbeat

{% if watched %}
# workflow_run only says which commit to look at: no code or artifact is taken from that run.
{% endif %}
on:{{ " # zizmor: ignore[dangerous-triggers]" if watched }}
  issues:
    types: [opened, labeled, closed, reopened, deleted, transferred]
  issue_comment:
    types: [created]
  pull_request:
    types: [opened, labeled, closed, reopened{{ ", synchronize" if gate_pulls }}]
  pull_request_review:
    types: [submitted]
  pull_request_review_comment:
    types: [created]
  push:
    branches: ["**"]
  delete:
{% if watched %}
  workflow_run:
    workflows: {{ watched }}
    types: [completed]
{% endif %}
  merge_group:
  # gitbeat-sweep.yml calls this each hour.
  workflow_call:
  workflow_dispatch:

permissions: {}

# A group for each run: in a shared one, a newcomer cancels the run that waits, and its command with it.
# Runs take turns through gitbeat's own claim on each work item.
concurrency:
  group: gitbeat-{{ value("github.run_id") }}
  cancel-in-progress: false

jobs:
  # gitbeat leaves the check of this name out when it reads CI.
  gitbeat:
    name: gitbeat
    # In order: never a fork's pull request, which gets no secrets; the sweep; a merge queue; the label; an end or a
    # reopening; the default branch and the bot's own; and what the bot did not write itself: a line that starts
    # with /beat, a person's mention of @gitbeat, or their comment on a thread that the bot marked with eyes to wait there.
    if: >-
      (!github.event.pull_request || github.event.pull_request.head.repo.full_name == github.repository) && (
        github.event_name == 'schedule' || github.event_name == 'workflow_dispatch' || github.event_name == 'merge_group'
        || github.event.action == 'labeled' && github.event.label.name == 'gitbeat'
        || contains(fromJSON('["closed", "reopened", "deleted", "transferred"]'), github.event.action)
        || github.event_name == 'push' && github.event.ref == format('refs/heads/{0}', github.event.repository.default_branch)
        || github.event_name == 'push' && startsWith(github.event.ref, 'refs/heads/{{ prefix }}')
        || github.event_name == 'delete' && startsWith(github.event.ref, '{{ prefix }}')
        || github.event_name == 'pull_request_review' && startsWith(github.event.pull_request.head.ref, '{{ prefix }}')
{% if gate_pulls %}
        || github.event_name == 'pull_request' && contains(fromJSON('["opened", "synchronize"]'), github.event.action)
{% endif %}
{% if watched %}
        || github.event_name == 'workflow_run' && startsWith(github.event.workflow_run.head_branch, '{{ prefix }}')
          && github.event.workflow_run.head_repository.full_name == github.repository
{% endif %}
        || contains(fromJSON('["opened", "created", "submitted"]'), github.event.action)
          && !startsWith({{ body }}, '<!-- gitbeat ')
          && (
{% for indent in range(4) %}
            {{ "|| " if indent }}contains(format('{0}{1}', fromJSON('"\n"'), {{ body }}), fromJSON('"\n{{ " " * indent }}/beat"'))
{% endfor %}
            || github.event.sender.type != 'Bot' && (
              contains({{ body }}, '@gitbeat')
              || github.event_name == 'issue_comment' && github.event.issue.state == 'open' && github.event.issue.reactions.eyes > 0
            )
          )
      )
    runs-on: ubuntu-24.04
    timeout-minutes: 180
    permissions:
{% include "permissions.yaml" %}

    steps:
      # No checkout is needed. Add steps here for any toolchain that the runner lacks.
{% for line in installs %}
      - run: {{ line }}
{% endfor %}
      - uses: {{ source }}
        id: gitbeat
        # The secrets are in no `environment`, which would record a deployment for every command.
        with:
          token: {{ value("secrets.GITBEAT_TOKEN || github.token") }} # zizmor: ignore[secrets-outside-env]
          sandbox: {{ value("vars.GITBEAT_SANDBOX || 'bubblewrap'") }}
        env:
{% for name in ("ANTHROPIC_API_KEY", "OPENAI_API_KEY", "AWS_BEARER_TOKEN_BEDROCK", "ANTHROPIC_FOUNDRY_API_KEY") %}
          {{ name }}: {{ value("secrets." ~ name) }} # zizmor: ignore[secrets-outside-env]
{% endfor %}
{% for name in ("GITBEAT_PLANNER", "GITBEAT_EXECUTOR", "GITBEAT_PLANNER_EFFORT", "GITBEAT_EXECUTOR_EFFORT", "ANTHROPIC_WORKSPACE_ID", "ANTHROPIC_FOUNDRY_RESOURCE", "GITBEAT_MAX_USD", "GITBEAT_SANDBOX_HOSTS") %}
          {{ name }}: {{ value("vars." ~ name) }}
{% endfor %}
          AWS_REGION: {{ value("vars.AWS_REGION || env.AWS_REGION") }}
