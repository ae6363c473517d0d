# Written by `gitbeat init --actions`, and yours to edit.
name: gitbeat

# workflow_run only says which commit to look at: no code or artifact is taken from that run.
on: # zizmor: ignore[dangerous-triggers]
  issues:
    types: [opened, labeled, closed, reopened, deleted, transferred]
  issue_comment:
    types: [created]
  pull_request:
    types: [opened, labeled, closed, reopened]
  pull_request_review:
    types: [submitted]
  pull_request_review_comment:
    types: [created]
  push:
    branches: ["**"]
  delete:
  workflow_run:
    workflows: ["ci", "plans"]
    types: [completed]
  # The sweep finds what started no job, such as CI that is not named here.
  schedule:
    - cron: "17 * * * *"
  workflow_dispatch:

permissions: {}

# A group for each run: in a shared one, a newcomer cancels the run that waits, and its command with it.
# Runs take turns through gitbeat's own claim on each work item.
concurrency:
  group: gitbeat-${{ github.run_id }}
  cancel-in-progress: false

jobs:
  # gitbeat leaves the check of this name out when it reads CI.
  gitbeat:
    name: gitbeat
    # In order: never a fork's pull request, which gets no secrets; the sweep; the label; an end or a
    # reopening; the default branch and the bot's own; and what the bot did not write itself: a line that starts
    # with /beat, a person's mention of @gitbeat, or their comment on a thread that the bot marked with eyes to wait there.
    if: >-
      (!github.event.pull_request || github.event.pull_request.head.repo.full_name == github.repository) && (
        github.event_name == 'schedule' || github.event_name == 'workflow_dispatch'
        || github.event.action == 'labeled' && github.event.label.name == 'gitbeat'
        || contains(fromJSON('["closed", "reopened", "deleted", "transferred"]'), github.event.action)
        || github.event_name == 'push' && github.event.ref == format('refs/heads/{0}', github.event.repository.default_branch)
        || github.event_name == 'push' && startsWith(github.event.ref, 'refs/heads/gitbeat/')
        || github.event_name == 'delete' && startsWith(github.event.ref, 'gitbeat/')
        || github.event_name == 'pull_request_review' && startsWith(github.event.pull_request.head.ref, 'gitbeat/')
        || github.event_name == 'workflow_run' && startsWith(github.event.workflow_run.head_branch, 'gitbeat/')
          && github.event.workflow_run.head_repository.full_name == github.repository
        || contains(fromJSON('["opened", "created", "submitted"]'), github.event.action)
          && !startsWith(github.event.comment.body || github.event.review.body || github.event.issue.body || github.event.pull_request.body, '<!-- gitbeat ')
          && (
            contains(format('{0}{1}', fromJSON('"\n"'), github.event.comment.body || github.event.review.body || github.event.issue.body || github.event.pull_request.body), fromJSON('"\n/beat"'))
            || contains(format('{0}{1}', fromJSON('"\n"'), github.event.comment.body || github.event.review.body || github.event.issue.body || github.event.pull_request.body), fromJSON('"\n /beat"'))
            || contains(format('{0}{1}', fromJSON('"\n"'), github.event.comment.body || github.event.review.body || github.event.issue.body || github.event.pull_request.body), fromJSON('"\n  /beat"'))
            || contains(format('{0}{1}', fromJSON('"\n"'), github.event.comment.body || github.event.review.body || github.event.issue.body || github.event.pull_request.body), fromJSON('"\n   /beat"'))
            || github.event.sender.type != 'Bot' && (
              contains(github.event.comment.body || github.event.review.body || github.event.issue.body || github.event.pull_request.body, '@gitbeat')
              || github.event_name == 'issue_comment' && github.event.issue.state == 'open' && github.event.issue.reactions.eyes > 0
            )
          )
      )
    runs-on: ubuntu-latest
    timeout-minutes: 180
    permissions:
      contents: write # push work branches and the log
      issues: write # comment, react, and open tracking issues
      pull-requests: write # open pull requests, and reply to reviews
      statuses: write # set gitbeat/plans and gitbeat/gate
      checks: read # read CI's results
      actions: write # rerun failed CI once, read its log, and see that a run has finished
    steps:
      # The default branch, so that no pull request's code runs with the secrets.
      - uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2
        with:
          ref: ${{ github.event.repository.default_branch }}
          persist-credentials: false
      - uses: ./
        id: gitbeat
        # The secrets are in no `environment`, which would record a deployment for every command.
        with:
          token: ${{ secrets.GITBEAT_TOKEN || github.token }} # zizmor: ignore[secrets-outside-env]
          sandbox: ${{ vars.GITBEAT_SANDBOX || 'bubblewrap' }}
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }} # zizmor: ignore[secrets-outside-env]
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }} # zizmor: ignore[secrets-outside-env]
          AWS_BEARER_TOKEN_BEDROCK: ${{ secrets.AWS_BEARER_TOKEN_BEDROCK }} # zizmor: ignore[secrets-outside-env]
          ANTHROPIC_FOUNDRY_API_KEY: ${{ secrets.ANTHROPIC_FOUNDRY_API_KEY }} # zizmor: ignore[secrets-outside-env]
          GITBEAT_PLANNER: ${{ vars.GITBEAT_PLANNER }}
          GITBEAT_EXECUTOR: ${{ vars.GITBEAT_EXECUTOR }}
          GITBEAT_PLANNER_EFFORT: ${{ vars.GITBEAT_PLANNER_EFFORT }}
          GITBEAT_EXECUTOR_EFFORT: ${{ vars.GITBEAT_EXECUTOR_EFFORT }}
          ANTHROPIC_WORKSPACE_ID: ${{ vars.ANTHROPIC_WORKSPACE_ID }}
          ANTHROPIC_FOUNDRY_RESOURCE: ${{ vars.ANTHROPIC_FOUNDRY_RESOURCE }}
          GITBEAT_MAX_USD: ${{ vars.GITBEAT_MAX_USD }}
          AWS_REGION: ${{ vars.AWS_REGION || env.AWS_REGION }}
