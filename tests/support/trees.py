"""Seeded edits of a tree, over so few names that files, folders, links and submodules keep changing places."""

from gitbeat.core.workspace.listing import LINK, PROGRAM, REGULAR, SUBMODULE

# git sorts the folder `a` as `a/`, between these neighbours.
NAMES = ["a", "a.b", "a0", "é *", "\udcff\n"]


def random_edit(random, repository):
    """No new file is in another's way."""
    edit = {}
    for _ in range(random.randint(1, 5)):
        path = "/".join(random.choices(NAMES, [4, 1, 1, 1, 1], k=random.randint(1, 3)))
        mode = random.choice([None, None, REGULAR, REGULAR, PROGRAM, LINK, SUBMODULE])
        if mode and any(
            f"{path}/".startswith(f"{old}/") or old.startswith(f"{path}/") for old in edit if edit[old]
        ):
            continue
        blob = repository.git("hash-object", "-w", "--stdin", stdin=random.choice([b"a", b"a0", b"../a"]))
        edit[path] = mode and (mode, "1" * len(blob) if mode == SUBMODULE else blob)
    return edit
