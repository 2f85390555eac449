#!/usr/bin/env bash
# Installs the committed tree the two ways that docs/install.md gives, outside the checkout, and runs a real
# turn with each. It needs the package registry and may compile SQLite twice, so it is not part of `npm test`.
set -euo pipefail
checkout=$(cd "$(dirname "$0")/../.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

git clone -q "$checkout" clone
tarball=$(cd clone && npm pack --silent --pack-destination "$scratch" | tail -1)
stray=$(tar -tzf "$tarball" | grep -Ev '^package/(dist/|skills/|src/features/lessons/built-in/|package\.json$|README\.md$|LICENSE$)' || true)
[ -z "$stray" ] || { echo "The tarball holds files that do not run: $stray"; exit 1; }

npm install -g --prefix from-tarball --allow-scripts=better-sqlite3 "./$tarball"
npm install -g --prefix from-git --allow-scripts=better-sqlite3 --install-links "git+file://$scratch/clone"
rm -rf clone

cd "$checkout"
for way in tarball git; do
  CAIRN_UNDER_TEST=$(realpath "$scratch/from-$way/bin/cairn") npx vitest run tests/e2e/installed.test.ts
done
