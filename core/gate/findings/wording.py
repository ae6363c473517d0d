"""Whether a plan's prose says that a test is to go. Only a person's plan, or one of format 1, is read so."""

import re
from collections.abc import Sequence
from pathlib import PurePosixPath

from gitbeat.core.gate.crosswise.diff import Diff
from gitbeat.core.gate.findings.evidence import Evidence
from gitbeat.core.languages.cases import Case
from gitbeat.core.plan.model import WorkPackage

_GOES = re.compile(
    r"(?i)\b(?:remov(?:e[sd]?|ing|al)|delet(?:e[sd]?|ing|ion)|drop(?:s|ped|ping)?|replac(?:e[sd]?|ing)"
    r"|skip(?:s|ped|ping)?|xfail\w*|disabl(?:e[sd]?|ing)|ignor(?:e[sd]?|ing)|deselect\w*|exclud(?:e[sd]?|ing)"
    r"|retir(?:e[sd]?|ing)|rewrit(?:e|es|ten|ing)|gone|no longer exists?)\b"
)
# The tests of what is replaced or rewritten are to be ported.
_REMOVED = re.compile(r"(?i)\b(?:remov|delet|drop|retir)\w*|\bno longer exists?\b")
_NEGATED = re.compile(
    r"(?i)\b(?:not|never|no(?! longer exist)|none|nor|neither|nothing|without|avoid\w*|cannot|instead of|rather than"
    r"|stop|keep\w*|kept|leave|except|stays?|remains?|still)\b|n['\u2019]t\b"
)
_SENTENCE = re.compile(r"[.!?;](?:\s|$)|\n\s*(?:\n|[-*] )")
# What follows one of these is a new thought: "remove a, but keep b".
_CLAUSE = re.compile(
    r"(?i)\b(?:but|because|since|which|while|so)\b|(?=\b(?:without|except|instead of|rather than)\b)"
    r"|(?:,|\band)\s+(?=(?:do not|don't|not|never|keep\w*|leave|make)\b)"
)


def names_it(package: WorkPackage, evidence: Evidence, diff: Diff) -> bool:
    """By the test's own name or, where its file is deleted whole, by the file's."""
    path, *parts = (evidence.test or evidence.path).split("::")
    whole = [path] if diff.moved.get(path, path) not in diff.after and path in diff.before else []
    # A group called after the code under test would be named by any plan about that code.
    groups = [group for group in parts[:-1] if re.search("Test| ", group)]
    return _allows(package, [*parts[-1:], *groups, *whole], parts[:-1], ())


def allowed_without_a_planner(package: WorkPackage, evidence: Evidence, diff: Diff) -> bool:
    """With nobody to give a ruling, it is enough to name the file, or the code that a deleted test went with."""
    old, words = evidence.old, re.findall(r"\w*_\w+|Test\w+|[\w/.-]+\.\w+", evidence.cause)
    if not old:
        return _allows(
            package, [*words, *[evidence.path] * bool(evidence.test)], [evidence.path, *diff.support], ()
        )
    return _allows(
        package, [old.path, evidence.path], (), () if evidence.new else _removed_subjects(old, diff)
    )


def _removed_subjects(case: Case, diff: Diff) -> list[str]:
    defined = {each.names[-1] for source in diff.before.values() for each in source.definitions}
    names = defined.difference(*(source.words for source in diff.after.values()))
    before, after = ({PurePosixPath(path).stem for path in side} for side in (diff.before, diff.after))
    # A module counts only where it is imported, since `cache` may as well be a variable.
    imports = " ".join(text for text in map(case.source.text, case.source.imports) if text in case.body)
    return [
        *names.intersection(re.findall(r"\w+", case.body)),
        *(before - after).intersection(re.findall(r"\w+", imports)),
    ]


def _allows(
    package: WorkPackage, names: Sequence[str], hints: Sequence[str], subjects: Sequence[str]
) -> bool:
    """`hints` are clear enough only in `test_strategy`. `subjects` are what the test used and the change removed."""
    if _any_of([*names, *hints]).search(package.prompt.test_strategy or ""):
        return True
    return _says(package, names, _GOES) or _says(package, subjects, _REMOVED)


def _says(package: WorkPackage, names: Sequence[str], verbs: re.Pattern[str]) -> bool:
    prompt, named = package.prompt, _any_of(names)
    texts = [
        package.title,
        prompt.objective,
        *(text for step in prompt.steps for text in (step.description, step.guidance or "")),
        *(criterion.statement for criterion in prompt.acceptance),
    ]
    # The name is taken out first, since it may itself hold a "not" or a "removes".
    sentences = (sentence for text in texts for sentence in _SENTENCE.split(named.sub("\0", text)))
    clauses = (clause for sentence in sentences if "\0" in sentence for clause in _CLAUSE.split(sentence))
    return any("\0" in clause and _affirms(clause, verbs) for clause in clauses)


def _affirms(clause: str, verbs: re.Pattern[str]) -> bool:
    words = re.sub(r"\S*[/_]\S*|(?i:no longer (?:needed|used|relevant))", "", clause)
    return bool(verbs.search(words)) and not _NEGATED.search(words)


def _any_of(names: Sequence[str]) -> re.Pattern[str]:
    """Only whole names: `test_add` is not named by `test_add_two`, nor a file by the id of one test in it."""
    spellings = {form for name in names for form in _spellings(name)}
    return re.compile("|".join(sorted(spellings, key=len, reverse=True)) or "(?!)")


def _spellings(name: str) -> list[str]:
    if not name.strip():
        return []
    if re.fullmatch("[a-z]+", name):  # a plain word, such as Rust's `mod tests`, must be set apart
        return [
            rf"(?<=[`'\"]){name}(?=[`'\"])",
            rf"(?<=::){name}\b(?!::)",
            rf"(?<=\btest ){name}\b",
            rf"\b{name}(?= test\b)",
        ]
    forms = [name, name.rpartition("/")[2]] if re.search(r"\.\w+$", name) else [name]
    return [rf"(?<![\w/-])(?:\./)?{re.escape(form)}(?![\w/-]|::)" for form in forms]
