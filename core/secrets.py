"""Finds secrets in text, for the gate to refuse and for the log to redact."""

import importlib
import re
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import pairwise
from urllib.parse import unquote

MASK = "[redacted]"
SHORTEST = 8  # A shorter value such as "true" is no secret, and masking it would garble everything.
_LONGEST_IN_A_URL = 600

# Those of detect-secrets' detectors that know a format. Its entropy detectors flag every hash in a fixture.
_DETECTORS = {
    "aws": "AWSKeyDetector",
    "azure_storage_key": "AzureStorageKeyDetector",
    "discord": "DiscordBotTokenDetector",
    "gitlab_token": "GitLabTokenDetector",
    "npm": "NpmDetector",
    "openai": "OpenAIDetector",
    "pypi_token": "PypiTokenDetector",
    "sendgrid": "SendGridDetector",
    "slack": "SlackDetector",
    "square_oauth": "SquareOAuthDetector",
    "stripe": "StripeDetector",
}
# Formats that it lacks, or matches only the start of, which would leave the rest in the log.
_OWN = {
    "GitHub Token": r"gh[pousr]_[A-Za-z0-9_][\w.-]{34,}[\w-]|github_pat_\w{40,}",
    "Model API Key": r"\bsk-(?:ant|proj|svcacct)-[\w-]{20,}",
    "Google API Key": r"\bAIza[\w-]{35}",
}
# Here only the value is secret, and only if it looks random.
_ASSIGNED = {
    "Password In URL": r"://[^\s/:@]{1,100}:([^\s/:@]{12,600})@",
    "Assigned Secret": r"""(?i)(?:secret|passw(?:or)?d|api_?key|access_?key|token)\w{0,20}["']?[ \t]*[:=][ \t]*["']([\w+/=.-]{20,200})["']""",  # noqa: E501
}

_KEY_START = re.compile(r"-----BEGIN [A-Z0-9 ]*PRIVATE KEY[A-Z ]*-----")
_KEY_END = re.compile(r"-----END [A-Z0-9 ]*-----")
_BASE64 = re.compile(r"(?:[A-Za-z0-9+=]|\\?/){16,}")
# How DER, OpenSSH and PGP keys begin, after the `n` of an escape or a diff's `+`.
_KEY_FORMAT = re.compile(r"[n+]?(?:MI[IGH]|M[CEH].[CA]AQ|b3BlbnNz|[lx][QcIFV].[EYGD]B)")
_ESCAPES_AND_HEADERS = re.compile(r"\\+[nrt]|(?:Proc-Type|DEK-Info|Version|Comment|Charset): [^\n\\]*")
_LAST_LINE = re.compile(r"""\\+[nrt]|((?:[A-Za-z0-9+=]|\\?/)++)(?=[\r\n\\"']|\Z)""")

# Each letter, and those that often follow it in identifiers. Two in three random pairs are not here.
_FOLLOWERS = """
    a:bcdgilmnprstuy b:aeiloru c:aehiklorstu d:adeilorsu e:abcdefgilmnopqrstvwxy f:aefiloru g:aehilnrsu
    h:aeiot i:abcdefglmnoprstvz k:ei l:adeilostuy m:abeimopsuy n:acdefginostuv o:abcdfgiklmnoprstuvw
    p:aehiloprstuy q:u r:acdegiklmnoprstuy s:acehilopstuwy t:acdefhiloprstuy u:abeilmnprst v:aei w:aeio
    x:t y:pst z:e
"""
_USUAL = {entry[0] + follower for entry in _FOLLOWERS.split() for follower in entry[2:]}


def find_secrets(text: str) -> Iterator[tuple[str, int, int]]:
    """Yield each secret's kind, start and end."""
    if len(text) < 16:
        return
    for start in _KEY_START.finditer(text):
        if end := _end_of_key(text, start.end()):
            yield "Private Key", start.start(), end
    for kind, pattern in _patterns():
        for match in pattern.finditer(text):
            if kind not in _ASSIGNED:
                yield kind, *match.span()
            elif _is_random_password(match[1]):
                yield kind, *match.span(1)


class Redactor:
    """Masks the operator's own secrets and any that it finds."""

    def __init__(self, known: Iterable[str] = ()) -> None:
        self.known: list[str] = []  # These are credentials, which the gate also refuses in a change.
        self._masked: dict[str, re.Pattern[str]] = {}
        for secret in known:
            self.learn(secret)

    def learn(self, secret: str) -> None:
        if len(secret) >= SHORTEST and secret not in self.known:
            self.known = [*self.known, secret]
            self.mask(secret)

    def mask(self, value: str) -> None:
        """Hide a value that may hold a secret, but that a file may rightly hold too, such as a registry's address."""
        if len(value) >= SHORTEST and value not in self._masked:
            self._masked = self._masked | {value: _spellings(value)}

    def __call__(self, text: str) -> str:
        spans = [(start, end) for _, start, end in find_secrets(text)]
        plain = f"{text} {_decoded(text)}".lower()
        for value, pattern in self._masked.items():
            # These two searches are many times quicker than the pattern's.
            if value.lower() in plain or _decoded(value).lower() in plain:
                spans += [found.span() for found in pattern.finditer(text)]
        pieces, done = [], 0
        for start, end in sorted(spans):
            if start >= done:
                pieces += [text[done:start], MASK]
            done = max(done, end)
        return "".join([*pieces, text[done:]])

    def within(self, data: object) -> object:
        """Return JSON-like data with every string in it redacted."""
        if isinstance(data, dict):
            return {key: self.within(value) for key, value in data.items()}
        if isinstance(data, list):
            return [self.within(value) for value in data]
        # Half a surrogate pair can come in JSON or an argument, and cannot be written as UTF-8.
        return self(data.encode(errors="replace").decode()) if isinstance(data, str) else data


def _decoded(text: str) -> str:
    """Undo percent escapes twice, since a URL inside a URL is escaped twice."""
    return unquote(unquote(text))


def _spellings(value: str) -> re.Pattern[str]:
    """Return a pattern of the value in either case, with any of its characters percent-encoded once or twice."""
    if len(value) > _LONGEST_IN_A_URL:
        return re.compile(re.escape(value))
    parts = []
    for character in value:
        encoded = "".join(f"%(?:25)?{byte:02x}" for byte in character.encode(errors="replace"))
        parts.append(f"(?:{re.escape(character)}|{encoded})")
    return re.compile("".join(parts), re.IGNORECASE)


@cache
def _patterns() -> list[tuple[str, re.Pattern[str]]]:
    patterns = [(kind, re.compile(pattern)) for kind, pattern in (_OWN | _ASSIGNED).items()]
    for module, name in _DETECTORS.items():
        detector = getattr(importlib.import_module(f"detect_secrets.plugins.{module}"), name)()
        patterns += [(detector.secret_type, pattern) for pattern in detector.denylist]
    return patterns


def _end_of_key(text: str, start: int) -> int | None:
    """Return the end of the key whose first line stops at `start`, or None if that line is only quoted."""
    limit = found if (found := text.find("-----BEGIN ", start)) >= 0 else len(text)
    nearby = _BASE64.finditer(text, start, min(limit, start + 2000))
    first = next((run for run in nearby if _opens_key(text[start : run.start()], run[0])), None)
    if not first:
        return None
    end, prefixes = first.end(), _wordings(text[start : first.start()])
    for run in _BASE64.finditer(text, end, limit):
        if run.start() - end > 1000 or _KEY_END.search(text, end, run.start()):
            break
        if _is_encoded(run[0]) or _wordings(text[end : run.start()]) <= prefixes:
            end = run.end()
    if last := _KEY_END.search(text, end, min(limit, end + 1000)):
        return last.end()
    # It was cut off, perhaps within a line that is too short to judge.
    for rest in _LAST_LINE.finditer(text, end, min(limit, end + 200)):
        gap, line = text[end : rest.start()], (rest[1] or "").strip("+")
        if line and re.search(r"\n|\\n", gap) and text[end - 1] != "=" and _wordings(gap) <= prefixes:
            return rest.end()
    return end


def _opens_key(gap: str, run: str) -> bool:
    """The more code lies between a key's first line and some base64, the more that must look like a key."""
    lines = len(_wordings(gap))
    if _KEY_FORMAT.match(run):
        return lines <= 4
    return len(run) >= 24 and _is_encoded(run) and lines <= (2 if len(run) >= 60 else 0)


def _wordings(gap: str) -> set[str]:
    """Return the letters of each line, so that a prefix on all of them, such as a log's, counts once."""
    return {re.sub("[^A-Za-z]", "", line) for line in _ESCAPES_AND_HEADERS.sub("", gap).split("\n")} - {""}


def _is_encoded(run: str) -> bool:
    """Two in five characters of base64 are capitals, which tells it from a hash, a path or a name."""
    return sum(map(str.isupper, run)) >= len(run) / 5 and not run.isupper() and looks_random(run)


def _is_random_password(value: str) -> bool:
    # The digits of percent escapes would make any words look random.
    plain = _decoded(value)
    if plain == value:
        return looks_random(value)
    if plain.count("\ufffd") >= 4:  # These are random bytes, and no text.
        return True
    # Punctuation hides the switches of case on either side of it.
    letters = re.sub("[^A-Za-z]", "", plain)
    runs = re.findall("(?=([A-Za-z][a-z]{3}|[A-Z]{4}))", plain.translate(str.maketrans("@03", "aoe")))
    has_word = any(all(a + b in _USUAL for a, b in pairwise(run.lower())) for run in runs)
    scattered = bool(re.search("[a-z][A-Z]", letters)) and not has_word and " " not in plain
    in_ascii = re.sub("[^ -~]", " ", plain)
    return len(plain) >= 12 and (scattered or looks_random(in_ascii) or _unspeakable(letters))


def looks_random(value: str) -> bool:
    """Random text keeps switching between digits, letters and cases. `myTestPassword2024` does not."""
    digits = len(re.findall(r"\d[A-Za-z]|[A-Za-z]\d", value))
    buried = len(re.findall(r"[A-Za-z]\d+(?=[A-Za-z])", value))
    # Names switch case too, but only once a word.
    switches = len(re.findall(r"(?=\d[A-Za-z]|[A-Za-z]\d|[a-z][A-Z]|[A-Z]{2}[a-z])", value))
    restless = digits >= 3 or buried >= 2 or switches >= 0.3 * len(value)
    return len(set(value)) >= 8 and (restless or _unspeakable(value))


def _unspeakable(value: str) -> bool:
    pairs = [a + b for a, b in pairwise(value) if a.isalpha() and b.isalpha()]
    # `abcdefgh` is a placeholder.
    odd = [pair for pair in pairs if pair.lower() not in _USUAL and ord(pair[1]) - ord(pair[0]) != 1]
    return len(pairs) >= 8 and len(odd) >= 0.45 * len(pairs)
