"""A plan as a file."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from gitbeat.core import yamlfile
from gitbeat.core.authored import parse
from gitbeat.core.errors import UsageError
from gitbeat.core.plan.model import MAX_PACKAGES, Plan
from gitbeat.core.plan.validate import Objection, links, structure
from gitbeat.core.problems import Document, Invalid, Problem

PLANS = ".gitbeat/plans"
PLAN_FILE = "wps.yaml"


@dataclass(frozen=True)
class PlanSource:
    plan: Plan
    document: Document

    @property
    def name(self) -> str:
        """Return the name of its folder."""
        return Path(self.document.file).resolve().parent.name

    def locate(self, findings: Iterable[Objection]) -> list[Problem]:
        return [self.document.problem(where, message) for where, message in findings]

    def require(self, findings: Iterable[Objection]) -> None:
        if problems := self.locate(findings):
            raise Invalid(problems)


def plan_path(item: str) -> str:
    return f"{PLANS}/{item}/{PLAN_FILE}"


def load_plan(content: bytes, file: str) -> PlanSource:
    """Return the plan, or raise Invalid with each problem's line."""
    document = yamlfile.read(content, file)
    if ("work_packages", MAX_PACKAGES) in document.lines:
        message = f"the plan has over {MAX_PACKAGES} packages. Split it into several plans."
        raise Invalid([document.problem(("work_packages", MAX_PACKAGES), message)])
    try:
        source = PlanSource(parse(document, Plan), document)
    except Invalid as invalid:
        more = [document.problem(*finding) for finding in links(_typed_links(document.data))]
        raise Invalid(invalid.problems + more) from None
    source.require(structure(source.plan))
    return source


def _typed_links(data: object) -> list[tuple[str, list[str]]]:
    """Return each package's id and dependencies, as far as a plan that is invalid shows them."""
    packages = data.get("work_packages") if isinstance(data, dict) else None
    found = []
    for package in packages if isinstance(packages, list) else ():
        fields = package if isinstance(package, dict) else {}
        needs = fields.get("dependencies")
        found.append((str(fields.get("id") or ""), list(map(str, needs)) if isinstance(needs, list) else []))
    return found


def plan_file(path: Path) -> Path:
    """Return the plan's file. People name a plan by its folder or by its file."""
    return path if path.is_file() else path / PLAN_FILE


def read_plan(path: Path) -> PlanSource:
    file = plan_file(path)
    if not file.is_file():
        raise UsageError(f"There is no {file}. A plan is a folder that holds {PLAN_FILE}.")
    with file.open("rb") as opened:
        return load_plan(opened.read(yamlfile.MAX_BYTES + 1), str(file))
