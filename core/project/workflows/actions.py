"""The shell lines that well-known actions stand for."""

import re
import shlex
from collections.abc import Mapping


def script(uses: str, inputs: Mapping[str, str]) -> str:
    """Return nothing for any other action, which is never taken."""
    given = inputs.get
    version = re.fullmatch(r"(?:v|==)?(\d[\d.]*)", given("version", ""))
    pin = f"=={version[1]}" if version else ""
    match uses.partition("@")[0].lower():
        case "pre-commit/action" | "j178/prek-action" | "tox-dev/action-pre-commit-uv":
            return f"pre-commit run {given('extra_args', '')}"
        case "astral-sh/ruff-action" | "chartboost/ruff-action":
            return f"pip install ruff{pin}\nruff {given('args', 'check')} {given('src', '.')}"
        case "psf/black":
            return f"pip install black{pin}\nblack {given('options', '--check')} {given('src', '.')}"
        case "isort/isort-action":
            return f"isort {given('configuration', '--check-only')} {given('sort-paths', '.')}"
        case "jakebailey/pyright-action":
            return f"pip install pyright{pin}\npyright {given('extra-args', '')}"
        case "golangci/golangci-lint-action":
            number = version[1] if version else ""
            is_first = number.startswith("1.") or (not number and re.search(r"@v[1-6]\b", uses))
            module = f"github.com/golangci/golangci-lint{'' if is_first else '/v2'}/cmd/golangci-lint"
            folder = shlex.quote(given("working-directory", "."))
            install = f"go install {module}@{f'v{number}' if number else 'latest'}"
            return f"{install}\ncd {folder}\ngolangci-lint run {given('args', '')}"
        case "dominikh/staticcheck-action":
            return "staticcheck ./..."
        case "actions-rs/cargo":
            return f"cargo {given('command', '')} {given('args', '')}"
        case "actions-rs/clippy-check":
            return f"cargo clippy {given('args', '')}"
        case "gradle/gradle-build-action" if "arguments" in inputs:
            return f"./gradlew {given('arguments', '')}"
        case "nick-fields/retry" | "nick-invision/retry":
            return given("command", "")
        case "coactions/setup-xvfb" | "gabrielbb/xvfb-action":
            return given("run", "")
    return ""
