name: {{ name }}
on: pull_request
permissions: {}
jobs:
  {{ name }}:
{% if ending == "skipped" %}
    if: github.run_attempt == 0
{% endif %}
    runs-on: ubuntu-latest
    timeout-minutes: 5
    steps:
      - run: echo "the word is {{ word }}"; exit {{ 1 if ending == "failed" else 0 }}
