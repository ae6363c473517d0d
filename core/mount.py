"""A folder that has another path inside the sandbox."""

import re
from dataclasses import dataclass


@dataclass(frozen=True)
class Mount:
    """By default, none."""

    outside: str = ""
    inside: str = ""

    def inward(self, text: object) -> str:
        return _moved(str(text), self.outside, self.inside)

    def outward(self, text: object) -> str:
        return _moved(str(text), self.inside, self.outside)


def _moved(text: str, old: str, new: str) -> str:
    return text if old == new else re.sub(rf"(?<![\w./-]){re.escape(old)}(?=/)", lambda _: new, text)
