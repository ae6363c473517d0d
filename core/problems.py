"""What is wrong with a file that a person wrote, and on which line."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from gitbeat.core.errors import GitbeatError

Where = tuple[str | int, ...]


@dataclass(frozen=True, order=True)
class Problem:
    file: str
    line: int
    message: str

    def __str__(self) -> str:
        return f"{self.file}:{self.line}: {self.message}"


class Invalid(GitbeatError):
    """Everything that is wrong with some files, at once."""

    def __init__(self, problems: Iterable[Problem]) -> None:
        self.problems = sorted(set(problems))
        super().__init__("\n".join(map(str, self.problems)))


@dataclass
class Document:
    """Every scalar in `data` is a string, and the model decides its type. So `no` and `1.10` stay as typed."""

    file: str
    data: object = None
    lines: dict[Where, int] = field(default_factory=dict)
    problems: list[Problem] = field(default_factory=list)

    def problem(self, where: Where, message: str) -> Problem:
        while where and where not in self.lines:
            where = where[:-1]
        return Problem(self.file, self.lines.get(where, 1), message)
