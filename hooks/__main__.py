"""The shell hooks start this. It is `gitbeat hooks run`, without the time that the whole terminal takes to load."""

import gc
import os
import sys

from gitbeat.core.errors import GitbeatError


def main() -> int:
    try:
        from gitbeat.hooks.run import run  # Here, Ctrl-C while it loads shows no traceback.

        run(sys.argv[1], sys.argv[2:])
    except (GitbeatError, OSError) as error:
        print(error, file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    return 0


if __name__ == "__main__":
    # The process lives for a moment: collecting garbage, and tearing modules down, would only add to it.
    gc.disable()
    code = main()
    sys.stderr.flush()
    os._exit(code)
