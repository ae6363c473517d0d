name: gitbeat
description: Turn an issue into a gated pull request, with no server.
branding:
  icon: activity
  color: green

inputs:
  token:
    description: Who the bot is. The job's own token works, but its pushes and pull requests start no CI unasked.
    default: ${{ github.token }}
  sandbox:
    description: "`bubblewrap`, or `none`, which lets repository code reach the job's secrets."
    default: bubblewrap
  command:
    description: >-
      `action` handles the job's event. `check` runs `gitbeat check` on the checkout, and `gate` gates the
      checkout's change. Those two need no token.
    default: action
  strict:
    description: For `gate`. With `true`, the step also fails where the proof is unknown, or on a finding.
    default: "false"
  accept:
    description: For `gate` with `strict`. What to let pass, as `--accept` takes it. Put commas between kinds, and each test's id on its own line.
    default: ""
  review:
    description: For `gate`. With `true`, the planner's model tries to break the change. Give the step its key in `env`.
    default: "false"

outputs:
  item:
    description: The work item, when the event concerned exactly one.
    value: ${{ steps.action.outputs.item }}
  phase:
    description: Where that item stands, such as `done` or `awaiting_approval`.
    value: ${{ steps.action.outputs.phase }}
  branch:
    description: Its branch.
    value: ${{ steps.action.outputs.branch }}
  pull-request:
    description: Its pull request's number, once it has one.
    value: ${{ steps.action.outputs.pull-request }}
  items:
    description: Every item that was woken, as a JSON list.
    value: ${{ steps.action.outputs.items || steps.look.outputs.items }}
  proof:
    description: For `gate`. One of `proved`, `unproved`, `not_needed` and `unknown`.
    value: ${{ steps.gate.outputs.proof }}
  result:
    description: For `gate`. What `gitbeat gate --json` prints, on one line.
    value: ${{ steps.gate.outputs.result }}

runs:
  using: composite
  steps:
    - name: Check the inputs
      shell: bash
      env:
        SANDBOX: ${{ inputs.sandbox }}
        COMMAND: ${{ inputs.command }}
      run: |
        case "$SANDBOX" in bubblewrap | none) ;; *) echo "::error::Set the input sandbox to bubblewrap or none."; exit 2 ;; esac
        case "$COMMAND" in action | check | gate) ;; *) echo "::error::Set the input command to action, check or gate."; exit 2 ;; esac

    - name: See whether the sweep has anything to do
      id: look
      if: inputs.command == 'action' && (github.event_name == 'schedule' || github.event_name == 'workflow_dispatch')
      shell: bash
      env:
        GITHUB_TOKEN: ${{ inputs.token }}
      run: bash "$GITHUB_ACTION_PATH/bot/github_actions/python.sh" quiet_sweep.py

    - name: Set up the sandbox
      if: inputs.sandbox != 'none' && !steps.look.outputs.quiet
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/bot/github_actions/sandbox.sh"

    - name: Install gitbeat
      if: ${{ !steps.look.outputs.quiet }}
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/bot/github_actions/python.sh" install.py "$RUNNER_TEMP/gitbeat-venv"

    - name: Handle the event
      id: action
      if: inputs.command == 'action' && !steps.look.outputs.quiet
      shell: bash
      env:
        GITHUB_TOKEN: ${{ inputs.token }}
        GITBEAT_SANDBOX: ${{ inputs.sandbox }}
      # With exec, a cancelled job's signal reaches gitbeat, which releases its claim.
      run: GITBEAT_HOME="${GITBEAT_HOME:-$RUNNER_TEMP/gitbeat-home}" exec "$RUNNER_TEMP/gitbeat-venv/bin/python" -I -m gitbeat.bot.cli action

    - name: Check plans and derived files
      if: inputs.command == 'check'
      shell: bash
      env:
        GITBEAT_SANDBOX: ${{ inputs.sandbox }}
      run: exec "$RUNNER_TEMP/gitbeat-venv/bin/python" -I -m gitbeat.bot.cli check

    - name: Gate the change
      id: gate
      if: inputs.command == 'gate'
      shell: bash
      env:
        GITBEAT_SANDBOX: ${{ inputs.sandbox }}
        INPUT_STRICT: ${{ inputs.strict }}
        INPUT_REVIEW: ${{ inputs.review }}
        INPUT_ACCEPT: ${{ inputs.accept }}
      run: GITBEAT_HOME="${GITBEAT_HOME:-$RUNNER_TEMP/gitbeat-home}" exec "$RUNNER_TEMP/gitbeat-venv/bin/python" -I -m gitbeat.bot.cli action --gate
