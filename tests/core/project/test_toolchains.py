"""Each language's commands: from CI where it has them, and by convention where not."""

import pytest

PROJECT = '[project]\nname = "shop"\nversion = "1"\n'
BUILT = '[build-system]\nrequires = ["setuptools"]\n'
TEST = {"tests/test_shop.py": "def test_a(): ..."}
UNITTEST = "import unittest\nclass Shop(unittest.TestCase): ..."
PIP = "python3 -m venv .venv && .venv/bin/python -m pip install -q"
NPM_TOOL = 'npm install --global --prefix "$HOME/.tools" --no-audit --no-fund'
CTEST = "ctest --test-dir cmake-build --output-on-failure --no-tests=error --output-junit junit.xml"


def node(scripts=None, **more):
    return {"package.json": {"scripts": scripts or {}, **more}}


CASES = {
    "pip": (
        TEST
        | {"pyproject.toml": PROJECT + 'optional-dependencies = {test = ["pytest"], gpu = []}\n' + BUILT},
        None,
        {"setup": f"{PIP} -e '.[test]'", "test_one": "python -m pytest -q {id}", "lint": None},
    ),
    "a pinned ruff, and mypy": (
        {"requirements-dev.txt": "ruff==0.5.0\nmypy\n", "mypy.ini": "[mypy]\n", "src/shop.py": ""},
        None,
        {"setup": f"{PIP} -r requirements-dev.txt", "lint": "ruff check . && mypy src", "test": None},
    ),
    "uv": (
        TEST | {"pyproject.toml": PROJECT + '[dependency-groups]\nqa = ["pytest"]', "uv.lock": ""},
        ["uv run --group qa pytest"],
        {
            "setup": 'python3 -m venv "$HOME/.tools" && "$HOME/.tools"/bin/pip install -q uv'
            ' && "$HOME/.tools"/bin/uv sync -q --no-cache --group qa'
        },
    ),
    "pytest by its old name": (TEST, ["py.test tests"], {"test_one": "pytest {id}"}),
    "Django": (
        {"manage.py": "", "requirements.txt": "django", "shop/tests.py": UNITTEST},
        None,
        {"test": "python manage.py test", "test_one": "python manage.py test {id}"},
    ),
    "nothing to install": (
        {"tests/test_shop.py": UNITTEST},
        None,
        {"setup": None, "test": "python3 -m unittest discover -s tests"},
    ),
    "tests that unittest would miss": (
        {"setup.py": "", "tests/a/test_a.py": UNITTEST, "tests/b/test_b.py": UNITTEST},
        None,
        {"setup": f"{PIP} -e . pytest", "test": "python -m pytest -q"},
    ),
    "a C extension": (
        TEST | {"setup.py": "setup(ext_modules=[])", "fast.c": ""},
        None,
        {
            "build": "find . -name '*.so' ! -path './.*' -delete && python setup.py -q build_ext --inplace --force"
        },
    ),
    "mocha and check:lint": (
        node({"test": "mocha -r test/env.js test/", "check:lint": "eslint ."}),
        None,
        {"lint": "npm run check:lint", "test": "npm run test", "test_one": "mocha -r test/env.js {id}"},
    ),
    "coverage with a value": (
        node({"test": "bnt --coverage 100 --coverage-exclude 'test/*'"}),
        None,
        {"test": "bnt", "test_one": "bnt {id}"},
    ),
    "ava": (node(devDependencies={"ava": "6"}), None, {"test": "ava", "test_one": "ava {id}"}),
    "pnpm": (
        node({"test": "vitest", "format": "prettier --check src"}, packageManager="pnpm@9.1.0+sha512.ab"),
        None,
        {
            "setup": f"{NPM_TOOL} pnpm@9.1.0 && pnpm install --no-frozen-lockfile",
            "test": "vitest run",
            "format": None,
        },
    ),
    "Yarn 1": (
        node({"test": "TZ=UTC jest -c a.js --coverage"}) | {"yarn.lock": ""},
        None,
        {"setup": f"{NPM_TOOL} yarn@1 && yarn install", "test_one": "TZ=UTC jest -c a.js {id}"},
    ),
    "Yarn 4": (
        node({"test": "jest"}, packageManager="yarn@4.5.0"),
        None,
        {
            "setup": f"{NPM_TOOL} @yarnpkg/cli-dist@4.5.0 && yarn install --no-immutable",
            "test_one": "yarn exec jest {id}",
        },
    ),
    "Bun": (
        node() | {"bun.lock": "", "shop.test.ts": 'import { test } from "bun:test"'},
        None,
        {"setup": f"{NPM_TOOL} bun@1 && bun install", "test": "bun test", "test_one": "bun test {id}"},
    ),
    "npm's placeholder": (node({"test": 'echo "Error: no test specified" && exit 1'}), None, {"test": None}),
    "tests that import the build": (
        node({"test": "mocha", "build": "tsc"}) | {"test/a.js": 'require("../dist")'},
        None,
        {"build": "npm run build"},
    ),
    "a build on installing": (node({"test": "mocha", "prepare": "husky && tsup"}), None, {"build": "tsup"}),
    "a build that no test reads": (node({"test": "mocha", "build": "tsc"}), None, {"build": None}),
    "workspaces": (
        node(workspaces=["packages/*"])
        | {f"packages/{name}/package.json": {"scripts": {"test": "jest"}} for name in "ab"},
        ["npm test --workspaces"],
        {"setup": "npm install --no-audit --no-fund --no-package-lock", "test": "npm test --workspaces"},
    ),
    "projects below the root": (
        {"api/go.mod": "", "web/package.json": {"scripts": {"test": "jest"}}, "examples/a/go.mod": ""},
        None,
        {"test": "(cd api && go test ./...) && (cd web && npm run test)"},
    ),
    "Go": (
        {"go.mod": ""},
        [
            "go test -race -coverprofile=c.out ./...",
            {"uses": "golangci/golangci-lint-action@v8", "with": {"version": "v2.1.0"}},
        ],
        {
            "setup": 'go mod download && GOBIN="$HOME/.tools/bin" go install'
            " github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.1.0",
            "lint": "golangci-lint run",
            "test": "go test -race ./...",
        },
    ),
    "an action that only installs its linter": (
        {"go.mod": ""},
        ["go test ./...", {"uses": "golangci/golangci-lint-action@v8", "with": {"args": "--help"}}],
        {"lint": None},
    ),
    "Rust": (
        {"Cargo.toml": ""},
        ["cargo +stable test --locked --all-features", "cargo fmt --all -- --check"],
        {
            "test": "cargo test --all-features",
            "lint": "cargo fmt --all -- --check",
            "format": "cargo fmt --all",
        },
    ),
    "a Rust workspace": (
        {"Cargo.toml": "[workspace]\n"},
        None,
        {"test": "cargo test --workspace", "lint": None},
    ),
    "a test that CI runs again, to see its output": (
        {"Cargo.toml": ""},
        ["cargo test --workspace", "cargo test --manifest-path cli/Cargo.toml host -- --nocapture"],
        {"test": "cargo test --workspace"},
    ),
    "a linter that is configured, and that CI does not run": (
        {"Gemfile": 'gem "rubocop"', ".rubocop.yml": ""},
        ["bundle exec rake"],
        {"test": "bundle exec rake", "lint": None},
    ),
    "Maven": (
        {"pom.xml": "", "mvnw": ""},
        ["./mvnw -B clean install", "./mvnw deploy"],
        {"test": "./mvnw --offline -B verify", "test_report": "**/target/surefire-reports/TEST-*.xml"},
    ),
    "Gradle": (
        {"build.gradle": "", "gradlew": ""},
        ["./gradlew check --scan"],
        {"test": "./gradlew --offline --no-daemon check"},
    ),
    "Ruby": (
        {"Gemfile": 'gem "rubocop"', ".rspec": "", ".rubocop.yml": ""},
        None,
        {"test": "bundle exec rspec", "lint": "bundle exec rubocop", "test_one": "bundle exec rspec {id}"},
    ),
    "PHP": (
        {"composer.json": {"scripts": {"test": "@php vendor/bin/phpunit --coverage-text"}}},
        ["composer test"],
        {"test": "vendor/bin/phpunit --log-junit .phpunit.cache/junit.xml"},
    ),
    ".NET": (
        {"Shop.sln": ""},
        ["dotnet test -c Release --no-build"],
        {"setup": "dotnet restore Shop.sln", "test": "dotnet test --no-restore -c Release"},
    ),
    "CMake": (
        {"CMakeLists.txt": 'option(SHOP_BUILD_TESTS "" OFF)'},
        [{"run": "ctest --build-config Release", "working-directory": "${{ runner.temp }}/build"}],
        {"setup": "cmake -S . -B cmake-build -DSHOP_BUILD_TESTS=ON", "test": CTEST},
    ),
    "PHP's syntax check, in a loop": (
        {"composer.json": {}, "phpunit.xml": ""},
        ["for f in $(find src -name '*.php'); do php -ddisplay_errors=1 -l $f; done"],
        {"lint": "git ls-files -z '*.php' ':!:*[Ff]ixtures/*' | xargs -0 -n1 php -l"},
    ),
    "benchmarks among .NET's tests": (
        {"Shop.sln": "", "a/Shop.Tests.csproj": "", "b/Shop.PerformanceTests.csproj": ""},
        None,
        {
            "test": "dotnet test --no-restore a/Shop.Tests.csproj",
            "test_one": "dotnet test --filter FullyQualifiedName~{id} --no-restore Shop.sln",
        },
    ),
    "clang-format, which CI runs in place": (
        {"CMakeLists.txt": "", ".clang-format": "", "src/a.cc": "", "vendor/b.cc": ""},
        ["find src -name '*.cc' | xargs clang-format-19 -i", "ctest"],
        {
            "lint": "git ls-files -z 'src/*.cc' | xargs -0 clang-format --dry-run --Werror",
            "format": "git ls-files -z 'src/*.cc' | xargs -0 clang-format -i",
            "setup": 'cmake -S . -B cmake-build && python3 -m venv "$HOME/.tools"'
            """ && "$HOME/.tools"/bin/pip install -q 'clang-format==19.*'""",
        },
    ),
    "Go's packages, one by one, in a checkout under GOPATH": (
        {"go.mod": "", "cart/cart.go": ""},
        [
            {"uses": "actions/checkout@v4", "with": {"path": "src/${{ github.repository }}"}},
            {
                "run": "go test . && go test ./cart",
                "env": {"GOPATH": "${{ github.workspace }}"},
                "working-directory": "./src/${{ github.repository }}",
            },
        ],
        {"test": "go test . && go test ./cart", "lint": None},
    ),
    "a gem in a folder, with a job of its own": (
        {
            "Gemfile": "",
            "extra/Gemfile": "",
            ".github/workflows/ci.yml": {
                "on": "push",
                "jobs": {
                    "extra": {"steps": [{"run": "cd extra && rake"}]},
                    "shop": {"steps": [{"run": "rake && cd extra && rake"}]},
                },
            },
        },
        None,
        {
            "setup": 'bundle config set --global path "$HOME/.gems" && bundle install'
            " && (cd extra && bundle install)",
            "test": "bundle exec rake && (cd extra && bundle exec rake)",
        },
    ),
    "PHP's tools, installed apart": (
        {"composer.json": {}, "vendor-bin/a/composer.json": {"require": {"phpstan/phpstan": "1.10"}}},
        ["vendor/bin/phpstan analyze", "phpunit"],
        {
            "setup": "composer update --no-interaction --no-progress"
            " && composer bin all update --no-interaction --no-progress",
            "lint": "vendor/bin/phpstan analyze",
        },
    ),
    "a script that counts on CI's bash": (
        TEST | {"setup.py": "", "generate.sh": "msgfmt -o a{.mo,.po}"},
        ["./generate.sh", "pytest"],
        {"build": "bash ./generate.sh"},
    ),
    "make alone": (
        {"Makefile": "lint := 1\ninstall:\n\tcp a /usr/bin\ncheck:\n\t./run\n"},
        None,
        {"test": "make check", "lint": None, "setup": None},
    ),
}


@pytest.mark.parametrize(("files", "ci", "expected"), CASES.values(), ids=CASES)
def test_commands(lines, files, ci, expected):
    found = lines(files, ci)
    assert {key: found.get(key) for key in expected} == expected
