import subprocess
import sys

# A grammar's module turns whatever goes wrong while it loads into another error.
GRAMMAR = """
import signal
try:
    signal.raise_signal(signal.SIGINT)
except BaseException as error:
    raise ImportError("The grammar cannot load.") from error
"""
GITBEAT = """
import time
from gitbeat.bot.cli import gate, main
def load(request):
    import grammar
    time.sleep(60)
gate.gate_here = load
main.start()
"""


def test_an_interrupt_while_a_module_loads_gives_no_traceback(tmp_path):
    (tmp_path / "grammar.py").write_text(GRAMMAR)
    script = f"import signal; signal.signal(signal.SIGINT, signal.default_int_handler)\n{GITBEAT}"

    ended = subprocess.run(
        [sys.executable, "-c", script, "gate"], cwd=tmp_path, capture_output=True, text=True
    )

    assert (ended.returncode, ended.stderr.strip()) == (1, "Aborted!")
