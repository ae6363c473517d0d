"""The words by which a package says what it is about."""

import re

from gitbeat.core.plan.model import WorkPackage

_FILLER = re.compile(
    r"the|and|for|with|that|this|when|from|not|are|its|has|into|must|should|still|each|any|all|new|add"
    r"|test|spec|src|return|manual|make|keep|use"
)


def words_of(text: str) -> set[str]:
    """Return identifiers whole and in parts, so that `foldAccents` meets "accent"."""
    found = re.findall(r"\w+", text) + re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", text)
    singular = {word.lower().removesuffix("s") if len(word) > 4 else word.lower() for word in found}
    return {word for word in singular if len(word) > 2 and not _FILLER.fullmatch(word)}


def package_words(package: WorkPackage) -> set[str]:
    criteria = [f"{criterion.statement} {criterion.verify or ''}" for criterion in package.criteria]
    return words_of(" ".join([package.title, package.prompt.objective, *criteria]))


def named_paths(package: WorkPackage) -> list[str]:
    """Return whatever in the criteria's checks could be a path."""
    checks = " ".join(criterion.verify or "" for criterion in package.criteria)
    return [word.removeprefix("./") for word in re.findall(r"""[^\s:'"]+""", checks)]
