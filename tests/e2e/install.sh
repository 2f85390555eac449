#!/usr/bin/env bash
# Installs the committed tree the two ways that docs/install.md gives, outside the checkout, and runs a real
# turn with each. Then a program installs the tarball, is type-checked against it, and runs a turn.
# It needs the package registry and may compile SQLite three times, so it is not part of `npm test`.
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

# The program gets the checkout's versions of TypeScript and Node's types, and nothing else of its own.
version() { node -p "require('$checkout/node_modules/$1/package.json').version"; }
mkdir program
echo '{ "type": "module", "private": true, "allowScripts": { "better-sqlite3": true } }' >program/package.json
(cd program && npm install --no-audit --no-fund "../$tarball" "typescript@$(version typescript)" "@types/node@$(version @types/node)")

for installed in from-{tarball,git}/lib/node_modules/cairn-agent program/node_modules/cairn-agent; do
  for file in library/index.js types/index.d.ts THIRD-PARTY-LICENSES.txt; do
    [ -s "$installed/dist/$file" ] || { echo "$installed lacks dist/$file."; exit 1; }
  done
done

cd "$checkout"
for way in tarball git; do
  CAIRN_UNDER_TEST=$(realpath "$scratch/from-$way/bin/cairn") npx vitest run tests/e2e/installed.test.ts
done
CAIRN_CONSUMER=$scratch/program npx vitest run tests/e2e/installed-library.test.ts
