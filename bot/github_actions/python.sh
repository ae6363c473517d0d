#!/usr/bin/env bash
# Runs the script $1 of this folder with the runner's own Python, isolated from the checkout and from PYTHON* variables.
set -euo pipefail

for python in python3 python3.13 python3.12 python3.11; do
  if "$python" -I -c 'import ensurepip, sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
    exec "$python" -I "$(dirname "$0")/$1" "${@:2}"
  fi
done
echo "::error::gitbeat needs Python 3.11 or newer, with venv. Add an actions/setup-python step before it."
exit 1
