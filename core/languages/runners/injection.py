"""Getting a reporter into a runner, however deep in the command it starts.

GITBEAT_RECORDING names the folder. The first runner to see it takes it out of its environment, so a runner
that one of its tests starts is neither recorded nor narrowed.
"""

import json
import os
import re
import shlex
import shutil
from collections.abc import Mapping
from pathlib import Path

from gitbeat.core.languages.runners.results import Selection
from gitbeat.core.mount import Mount

_REPORTERS = Path(__file__).with_name("reporters")
_QUOTED = r"""'[^']*'|"(?:\\.|[^"\\])*"|\\."""
_SCRIPT_BYTES = 1_000_000


class Injection:
    def __init__(
        self,
        line: str,
        folder: Path,
        root: Path,
        env: Mapping[str, str],
        selection: Selection | None,
        mount: Mount,
    ) -> None:
        self.folder, self.root, self.selection, self.seen = folder, root.resolve(), selection, mount.inward
        self._line, self._env = line, env
        self._added = {"GITBEAT_RECORDING": self.seen(folder)}
        self._modules = {f"gitbeat_{name}": _module(name) for name in ("recorder.py", "loads.py")}
        (folder / "results").mkdir()
        (folder / "loads").mkdir()
        chosen = None if selection is None else {path: list(names) for path, names in selection.items()}
        (folder / "run.json").write_text(json.dumps({"root": self.seen(self.root), "selection": chosen}))

    def python(self, name: str, reporter: str, beside: Mapping[str, str]) -> None:
        self._modules |= {name: _module(reporter), **beside}

    def node(self, *reporters: str) -> None:
        # In a folder of this name, which coverage and stack traces leave out.
        (modules := self.folder / "node_modules").mkdir(exist_ok=True)
        for name in ("recorder.cjs", "loads.cjs", *reporters):
            shutil.copyfile(_REPORTERS / name, modules / name)

    def mentions(self, pattern: str) -> bool:
        return bool(re.search(pattern, f"{self._scripts()} {' '.join(self._env)}"))

    def name_module(self, variable: str, module: str) -> None:
        """Name a module in a variable, unless a script sets PYTHONPATH anew and so would not find it."""
        if not re.search(r"\bPYTHONPATH *:?=(?!\S*PYTHONPATH)", self._scripts().removeprefix(self._line)):
            self._prepend(variable, module, ",", self._scripts())

    def shim(self, program: str, reporter: str) -> bool:
        """Put a script before the program, unless that is missing, which the command may look for."""
        if not shutil.which(program, path=self._env.get("PATH", "")) or ":" in self.seen(self.folder):
            return False
        script = self.folder / "bin" / program
        script.parent.mkdir(exist_ok=True)
        folder, root = (shlex.quote(self.seen(each)) for each in (self.folder, self.root))
        known = f"folder={folder} root={root} program={program}"
        parts = [(_REPORTERS / name).read_text() for name in ("recorder.sh", reporter)]
        script.write_text("\n".join(["#!/bin/sh", known, *parts]))
        script.chmod(0o755)
        self._added["PATH"] = f"{self.seen(script.parent)}:{self._env['PATH']}"
        return True

    def finish(self) -> tuple[str, dict[str, str]]:
        import zipfile

        # In an archive, which Python imports from and linters do not take for the real unittest.
        archive = self.seen(self.folder / "python.zip")
        with zipfile.ZipFile(self.folder / "python.zip", "w") as packed:
            for name, text in self._modules.items():
                packed.writestr(name, text)
        scripts = self._scripts()
        if ":" not in archive:
            self._prepend("PYTHONPATH", archive, ":", scripts)
        # `src:$PYTHONPATH` ends in an empty entry while that is unset, which stands for the current folder.
        extended = re.search(r"\$[({]?PYTHONPATH\b", scripts) and "PYTHONPATH:+" not in scripts
        if extended and self._added.get("PYTHONPATH") == archive:
            self._added["PYTHONPATH"] += ":"
        if (preload := self.folder / "node_modules/recorder.cjs").exists():
            self._prepend(
                "NODE_OPTIONS",
                f"--require {json.dumps(self.seen(preload), ensure_ascii=False)}",
                " ",
                scripts,
            )
            if "NODE_OPTIONS" in scripts:
                self.shim("node", "for_node.sh")
        return self._line, self._added

    def _prepend(self, name: str, value: str, separator: str, scripts: str) -> None:
        def keep(found: re.Match[str]) -> str:
            if not found[1]:
                return found[0]
            return found[0] + shlex.quote(value if found[2] is not None else value + separator)

        assignment = rf"""(?<![^\s;&|(])({name}=)(?:(?=(?:""|'')?(?:[\s;&|)]|$))())?"""
        self._line = re.sub(f"{_QUOTED}|{assignment}", keep, self._line)
        if self._env.get(name):
            self._added[name] = value + separator + self._env[name]
        # A script that gives it a default would take ours instead of its own.
        elif not re.search(rf"\b{name}\s*\?=|\{{{name}:?[-=]|ifndef {name}\b", scripts):
            self._added[name] = value

    def _scripts(self) -> str:
        """Return the line, and the scripts that it evidently runs."""
        names = set(re.findall(r"[\w./-]+", self._line))
        folders = {".", *(name for name in names if os.path.isdir(self.root / name))}  # noqa: PTH112
        files = ["Makefile", "makefile", "GNUmakefile"] if "make" in names else []
        names |= {f"{folder}/{file}" for folder in folders for file in [*files, "package.json"]}
        names |= {"pyproject.toml", "pytest.ini"} if "pytest" in names else set()
        texts = [self._line]
        for name in names:
            try:
                path = (self.root / name).resolve()
                if path.is_relative_to(self.root) and path.is_file():
                    with path.open(errors="replace") as file:
                        texts.append(file.read(_SCRIPT_BYTES))
            except (OSError, RuntimeError):
                continue
        return "\n".join(texts)


def _module(reporter: str) -> str:
    # Under a name that is no file's, so that it does not count against the project's coverage.
    return (
        f"exec(compile({(_REPORTERS / reporter).read_text()!r}, '<gitbeat>', 'exec'))  # pragma: no cover\n"
    )
