#!/usr/bin/env bash
# Installs the runners and clients that the projects under tests/probes and tests/clients pin.
set -euo pipefail
cd "$(dirname "$0")/.."

for manifest in $(git grep -l '"dependencies"' -- 'tests/probes/*/package.json' 'tests/clients/*/package.json'); do
  bun install --cwd "$(dirname "$manifest")" --no-save # in a tenth of npm's processor time
done

for pins in tests/probes/mocks/python/releases/*.txt; do
  python3 -m venv "${pins%.txt}.venv"
  "${pins%.txt}.venv/bin/pip" install --quiet --disable-pip-version-check --no-compile -r "$pins"
done

(cd tests/probes/mocks/go && go mod download)
