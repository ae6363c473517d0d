#!/usr/bin/env bash
# Makes bubblewrap work on this runner, changing no more than that takes.
set -euo pipefail

as_root() { if [ "$(id -u)" = 0 ]; then "$@"; else sudo -n "$@"; fi; }
probe() { bwrap --unshare-all --unshare-user --cap-drop ALL --ro-bind / / --proc /proc --dev /dev true; }
fail() {
  echo "::error::$1 Use an Ubuntu runner outside a container, or set the input sandbox to none, which lets repository code reach the job's secrets."
  exit 1
}

if ! command -v bwrap >/dev/null; then
  # One stale source fails the update, and the install may work all the same.
  as_root apt-get update -qq || true
  as_root apt-get install -qq -y --no-install-recommends bubblewrap || fail "bubblewrap cannot be installed."
fi
probe 2>/dev/null && exit 0
# Ubuntu 24.04's AppArmor forbids the user namespaces that bubblewrap needs.
as_root sysctl -w kernel.apparmor_restrict_unprivileged_userns=0 || true
probe || fail "bubblewrap cannot start on this runner."
