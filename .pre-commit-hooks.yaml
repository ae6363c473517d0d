# For pre-commit and prek. `always_run`, since only the repository's config knows which files are derived.
- id: gitbeat-pre-commit
  name: gitbeat pre-commit
  description: Refuse an invalid plan, or a derived file that is edited, missing or stale.
  entry: gitbeat hooks run pre-commit
  language: python
  stages: [pre-commit]
  always_run: true
  pass_filenames: false
  minimum_pre_commit_version: "3.2.0"
- id: gitbeat-pre-merge-commit
  name: gitbeat pre-merge-commit
  description: The same guard, on a merge.
  entry: gitbeat hooks run pre-merge-commit
  language: python
  stages: [pre-merge-commit]
  always_run: true
  pass_filenames: false
  minimum_pre_commit_version: "3.2.0"
- id: gitbeat-commit-msg
  name: gitbeat commit-msg
  description: Add the Plan-Base trailer when a plan changes.
  entry: gitbeat hooks run commit-msg
  language: python
  stages: [commit-msg]
  always_run: true
  pass_filenames: true
  minimum_pre_commit_version: "3.2.0"
- id: gitbeat-pre-push
  name: gitbeat pre-push
  description: The same guard, on what is pushed.
  entry: gitbeat hooks run pre-push
  language: python
  stages: [pre-push]
  always_run: true
  pass_filenames: false
  minimum_pre_commit_version: "3.2.0"
- id: gitbeat-gate
  name: gitbeat gate
  description: Run the quick gate on what is pushed.
  entry: gitbeat hooks run gate
  language: python
  stages: [pre-push]
  always_run: true
  pass_filenames: false
  verbose: true
  minimum_pre_commit_version: "3.2.0"
