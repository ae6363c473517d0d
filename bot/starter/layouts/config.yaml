# yaml-language-server: $schema=schemas/config.schema.json

# Each runs in a fresh worktree of the tracked files, with a cleared environment and its own HOME.
commands:
{% for key, guess in found.commands.items() %}
  # From {{ guess.source }}
  {{ guess.line | setting(key) }}
{% endfor %}
{% if found.services %}
  # CI starts {{ found.services.source }}. If the tests need that, install it where gitbeat runs, and set:
  # {{ (found.services.line or "the command that starts it, and returns once it is ready") | setting("services") }}
{% endif %}
{% if "test" not in found.commands %}
  # test: the command that runs the whole suite
{% endif %}
{% if "test_one" not in found.commands %}
  # test_one: the command that runs the one test {id}
{% endif %}

# When a plan waits for a person: risky, always or never.
approval: risky

# Files that any package may change.
always_owned: [{{ found.always_owned | join(", ") }}]
