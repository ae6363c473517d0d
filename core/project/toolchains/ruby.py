"""Ruby, with Bundler."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from gitbeat.core.project.steps.lines import within
from gitbeat.core.project.steps.step import Step
from gitbeat.core.project.toolchains.base import Guess, Toolchain


class Ruby(Toolchain):
    name = "Ruby"
    language = "ruby"
    program = "bundle"
    manifests = "Gemfile"
    runners = r"rspec|rake(?: (?:\S+ )*(?:test|spec|default|ci)(?::\w+)?|$)|rails test|runner|sus"
    linters = r"rubocop|standardrb|rake (?:rubocop|standard|lint)"
    builders = "rake compile"

    def conventions(self, kind: str) -> Iterator[Guess]:
        project = self.project
        if kind == "test":
            if spec := project.first(".rspec", "spec/spec_helper.rb"):
                yield Guess("rspec", spec)
            elif "bin/rails" in project:
                yield Guess("bin/rails test", "bin/rails")
            elif "Rakefile" in project and project.below("test").files:
                yield Guess("rake test", "Rakefile")
        elif kind == "lint":
            for line, settings in {"rubocop": ".rubocop.yml", "standardrb": ".standard.yml"}.items():
                if settings in project and project.mentioning(
                    line.removesuffix("rb"), "Gemfile", "*.gemspec"
                ):
                    yield Guess(line, settings)

    def spelt(self, step: Step) -> Step:
        # Bundler must see the gems that `setup` chose.
        step = replace(step, env=tuple(each for each in step.env if not each[0].startswith("BUNDLE_")))
        return step if step.program == "make" else replace(step, words=("bundle", "exec", *step.words))

    def setup(self, steps: Sequence[Step]) -> Guess | None:
        optional = {
            name for step in steps for name in re.findall(r"\w+", dict(step.env).get("BUNDLE_WITH", ""))
        }
        settings = ['path "$HOME/.gems"', *[f"with {':'.join(sorted(optional))}"] * bool(optional)]
        lines = [f"bundle config set --global {each}" for each in settings]
        folders = dict.fromkeys(
            [".", *(posixpath.relpath(step.folder, self.project.folder) for step in steps)]
        )
        lines += [within(each, "bundle install") for each in folders if "Gemfile" in self.project.below(each)]
        return Guess(" && ".join(lines), self.manifest)

    def test_one(self, test: Step) -> Step | None:
        self.test_id = "a test file, such as `test/slug_test.rb`"
        if test.program == "rspec" or "spec" in test.argv or ".rspec" in self.project:
            self.test_id = "a file or a line in it, such as `spec/slug_spec.rb:12`"
            return test.running(["rspec", "{id}"])
        return test.running(
            ["bin/rails", "test", "{id}"] if test.program == "rails" else ["ruby", "-Ilib", "-Itest", "{id}"]
        )
