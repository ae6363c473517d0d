"""The commands of Ruby projects, with Bundler."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from gitbeat.core.languages.shell import within
from gitbeat.core.languages.steps.step import ShellStep
from gitbeat.core.languages.toolchain import Convention, Guess, Toolchain


class RubyToolchain(Toolchain):
    name = "Ruby"
    language = "ruby"
    program = "bundle"
    manifests = "Gemfile"
    runners = r"rspec|rake(?: (?:\S+ )*(?:test|spec|default|ci)(?::\w+)?|$)|rails test|runner|sus"
    linters = r"rubocop|standardrb|rake (?:rubocop|standard|lint)"
    builders = "rake compile"
    test_id = "a test file, such as `test/slug_test.rb`"

    def conventions(self) -> Iterator[Convention]:
        project = self.project
        if spec := project.first(".rspec", "spec/spec_helper.rb"):
            yield "test", "rspec", spec
        elif "bin/rails" in project:
            yield "test", "bin/rails test", "bin/rails"
        elif project.below("test").files:
            yield "test", "rake test", project.first("Rakefile")
        for gem, line in {"rubocop": "rubocop", "standard": "standardrb"}.items():
            if project.mentioning(gem, "Gemfile", "*.gemspec"):
                yield "lint", line, project.first(f".{gem}.yml")

    def spelt(self, step: ShellStep) -> ShellStep:
        # Bundler must see the gems that `setup` chose.
        step = replace(step, env=tuple(each for each in step.env if not each[0].startswith("BUNDLE_")))
        return step if step.program == "make" else replace(step, words=("bundle", "exec", *step.words))

    def setup(self, steps: Sequence[ShellStep]) -> Guess | None:
        lines = ['bundle config set --global path "$HOME/.gems"']
        optional = " ".join(dict(step.env).get("BUNDLE_WITH", "") for step in steps)
        if groups := sorted(set(re.findall(r"\w+", optional))):
            lines.append(f"bundle config set --global with {':'.join(groups)}")
        folders = [".", *(posixpath.relpath(step.folder, self.project.folder) for step in steps)]
        lines += [within(each, "bundle install") for each in folders if "Gemfile" in self.project.below(each)]
        return self.in_turn(lines)

    def test_one(self, test: ShellStep) -> ShellStep | None:
        if test.program == "rspec" or "spec" in test.argv or ".rspec" in self.project:
            self.test_id = "a file or a line in it, such as `spec/slug_spec.rb:12`"
            return test.running("rspec", "{id}")
        if test.program == "rails":
            return test.running("bin/rails", "test", "{id}")
        return test.running("ruby", "-Ilib", "-Itest", "{id}")
