"""A small disk of the test's own, in a mount namespace."""

import os
import subprocess
import sys

import pytest

GATE = """
mount -t tmpfs -o size=20m tmpfs "$1" && mkdir "$1/tmp" || exit
GITBEAT_HOME="$1/home" TMPDIR="$1/tmp" "$2" -m gitbeat.bot.cli gate --test "$3" 2>&1
df --output=pcent "$1" | tail -1
"""


@pytest.mark.parametrize("suite", ["cat /dev/zero > big; true", "cat /dev/zero > $TMPDIR/big; sleep 1000"])
def test_a_suite_that_fills_the_disk_is_named_and_its_room_is_given_back(walled, clone, tmp_path, suite):
    (tmp_path / "disk").mkdir()
    clone.write({"notes.txt": "new\n"})
    command = [
        "unshare",
        "--map-root-user",
        "--mount",
        "sh",
        "-c",
        GATE,
        "sh",
        tmp_path / "disk",
        sys.executable,
    ]

    ran = subprocess.run(
        [*command, suite], env=os.environ | {"GITBEAT_SANDBOX": "none"}, capture_output=True, text=True
    )

    *_, cause, used = ran.stdout.splitlines()
    assert "commands wrote filled the disk" in cause, ran
    assert int(used.strip(" %")) < 10
