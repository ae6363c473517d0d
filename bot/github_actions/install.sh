#!/usr/bin/env bash
# Installs gitbeat from the folder $1 into a new environment at $2, which stays off the repository's PATH.
set -euo pipefail

for python in python3 python3.13 python3.12 python3.11 ""; do
  if [ -z "$python" ]; then
    echo "::error::gitbeat needs Python 3.11 or newer, with venv. Add an actions/setup-python step before it."
    exit 1
  fi
  "$python" -I -c 'import ensurepip, sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null && break
done

"$python" -I -m venv --clear "$2"
cd "$1"
install=("$2/bin/pip" install --quiet --disable-pip-version-check --no-compile --constraint requirements.lock)
# An isolated build would take the newest setuptools, whatever the lock says.
"${install[@]}" --upgrade setuptools
"${install[@]}" --no-build-isolation .
