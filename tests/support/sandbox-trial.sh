#!/usr/bin/env bash
# Fails, with the cause and its remedy, on a machine that cannot run the sandbox tests.
fail() {
  echo "The sandbox tests cannot run: $*" >&2
  exit 1
}

# The sandbox of macOS is part of the system.
[[ $OSTYPE == darwin* ]] && exit 0

for pair in bwrap:bubblewrap socat:socat; do
  command -v "${pair%:*}" >/dev/null || fail "${pair%:*} is not on PATH. Install the package ${pair#*:}."
done
said=$(bwrap --unshare-all --ro-bind / / --proc /proc true 2>&1) ||
  fail "bubblewrap does not start ($said). It needs unprivileged user namespaces: allow them in the kernel's" \
    "settings (user.max_user_namespaces, and on Ubuntu an AppArmor profile for bwrap), or use a container that has them."
