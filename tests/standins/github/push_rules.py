"""The pushes that GitHub refuses ref by ref.

Git's own `update` hook does the refusing, so an atomic push stays atomic. Git then reports only
"hook declined", where GitHub gives the reason that clients read, so the report is reworded.
"""

import re

from gitbeat.bot.demo.github.routes import FLUSH, packet

# A workflow may arrive in commits that the repository already has, as when the base is merged in.
HOOK = r"""#!/bin/sh
refuse() { printf 'reason %s %s\n' "$1" "$2" >&2; exit 1; }
case $1:$REJECTION in refs/heads/*:?*) refuse "$1" "$REJECTION" ;; esac
case " $FORBIDDEN_REFS " in *" $1 "*)
    printf 'error: GH013: Repository rule violations found for %s.\n\n' "$1" >&2
    printf '%s\n\n' '- Cannot update this protected ref.' >&2
    refuse "$1" 'push declined due to repository rule violations'
esac
[ -n "$PUSHER_IS_APP" ] || exit 0
case $3 in *[!0]*) ;; *) exit 0 ;; esac
file=$(git log -c --full-history --name-only --format= "$3" --not --exclude='refs/pull/*' --all \
    -- .github/workflows | grep . | head -n 1)
# Each workflow of a new branch must be at the head of another, as it is.
case $1:$2 in refs/heads/*:*[!0]*) ;; refs/heads/*)
    known=$(git for-each-ref --format='%(objectname)' refs/heads | while read -r head; do
        git ls-tree "$head" .github/workflows/; done)
    file=${file:-$(git ls-tree "$3" .github/workflows/ | grep -vxF "$known" | cut -f2 | head -n 1)}
esac
[ -z "$file" ] || refuse "$1" \
    "refusing to allow a GitHub App to create or update workflow \`$file\` without \`workflows\` permission"
"""
REASON = re.compile(rb"^reason (\S+) (.*)\n", re.M)
DECLINED = re.compile(rb"error: hook declined to update .*\n")
REPORT, MESSAGES = b"\1", b"\2"
MAX_PACKET = 65_000


def install(repository):
    hook = repository / "hooks/update"
    hook.parent.mkdir()
    hook.write_text(HOOK)
    hook.chmod(0o755)


def with_reasons(answer):
    """Move each reason from the hook's messages into the report on its ref."""
    if b"hook declined" not in answer:
        return answer
    report, messages = (
        b"".join(part[1:] for part in packets(answer) if part.startswith(band)) for band in (REPORT, MESSAGES)
    )
    reworded = {
        b"ng %s hook declined\n" % ref: b"ng %s %s\n" % (ref, reason)
        for ref, reason in REASON.findall(messages)
    }
    report = b"".join(packet(reworded.get(line, line)) for line in packets(report)) + FLUSH
    return _band(MESSAGES, DECLINED.sub(b"", REASON.sub(b"", messages))) + _band(REPORT, report) + FLUSH


def packets(data):
    """Git's packet lines, up to the first flush."""
    offset = 0
    while length := int(data[offset : offset + 4] or b"0", 16):
        yield data[offset + 4 : offset + length]
        offset += length


def _band(band, data):
    return b"".join(packet(band + data[at : at + MAX_PACKET]) for at in range(0, len(data), MAX_PACKET))
