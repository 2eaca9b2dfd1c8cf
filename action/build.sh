#!/usr/bin/env bash
# Builds dwf in a copy, since the action's own folder may be the very checkout that is about to be reviewed.
set -euo pipefail

source="$RUNNER_TEMP/dwf/source"
mkdir -p "$source"
(cd "$GITHUB_ACTION_PATH" && tar -c --exclude=./.git --exclude=./node_modules --exclude=./dist .) | (cd "$source" && tar -x)
cd "$source"
# No package's install script runs, so none sees the provider's key.
npm ci --include=dev --ignore-scripts --no-audit --no-fund
node esbuild.config.mjs
rm -rf ../dist
mv dist ../dist
