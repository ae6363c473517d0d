"""Ollama on a free loopback port, with a small model. The first use downloads 4 GB and needs 10 GB of disk."""

import os
import shutil
import subprocess
from contextlib import contextmanager
from pathlib import Path

from tests.support.downloads import conda_programs, pip_environment, succeed
from tests.support.github import until
from tests.support.programs import CACHE, free_port

MODEL = "smollm2-tools"

_VERSION = "0.24.0"
_SOURCE = "HuggingFaceTB/SmolLM2-1.7B-Instruct"
_FILES = (
    *("config.json", "generation_config.json", "model.safetensors"),
    *("tokenizer.json", "tokenizer_config.json", "special_tokens_map.json"),
)
_FOLDER = CACHE / "live"
_RECIPE = Path(__file__).with_name("Modelfile")


@contextmanager
def serving():
    """Yields the server's address."""
    program = conda_programs(f"ollama={_VERSION}=cpu*") / "ollama"
    home, port = _FOLDER / "home", free_port()
    home.mkdir(parents=True, exist_ok=True)
    env = {"PATH": os.defpath, "HOME": str(home), "OLLAMA_HOST": f"127.0.0.1:{port}", "OLLAMA_NO_CLOUD": "1"}
    log = _FOLDER / "ollama.log"
    with (
        log.open("w") as output,
        subprocess.Popen([program, "serve"], env=env, stdout=output, stderr=output) as server,
    ):
        try:
            until(lambda: server.poll() is not None or "Listening on" in log.read_text())
            assert server.poll() is None, log.read_text()
            _convert(program, env)
            yield f"http://127.0.0.1:{port}"
        finally:
            server.terminate()


def _convert(program, env):
    converted = Path(env["HOME"], "Modelfile")
    if not converted.exists() or converted.read_text() != _RECIPE.read_text():
        weights = _weights()
        shutil.copy(_RECIPE, weights)
        succeed(program, "create", MODEL, "--quantize", "q8_0", cwd=weights, env=env)
        shutil.copy(_RECIPE, converted)


def _weights():
    weights, hub = _FOLDER / "weights", _FOLDER / "hub"
    if not all((weights / name).exists() for name in _FILES):
        pip_environment(hub, "huggingface_hub==2.8.0")
        succeed(hub / "bin" / "hf", "download", _SOURCE, *_FILES, "--local-dir", weights)
    return weights
