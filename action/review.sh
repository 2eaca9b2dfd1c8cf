#!/usr/bin/env bash
# Reviews the current folder, reports, and exits as `dwf review` did. action.yml sets the variables.
set -euo pipefail

work="$RUNNER_TEMP/dwf"
mkdir -p "$DWF_CACHE"
# A store of its own, so that its one run is this one.
DWF_HOME="$(mktemp -d "$work/store.XXXXXX")"
export DWF_HOME
dwf() { node "$work/dist/cli.js" "$@"; }

reaches() { git merge-base --end-of-options "$1" HEAD >/dev/null 2>&1; }

# A checkout has one commit by default. History is fetched only as far back as the merge base.
base="origin/$BASE_REF"
if ! reaches "$base" && reaches "$BASE_REF"; then base="$BASE_REF"; fi
for depth in 50 1000 2147483647; do
  if reaches "$base"; then break; fi
  deepen=()
  if [ "$(git rev-parse --is-shallow-repository)" = true ]; then deepen=("--depth=$depth"); fi
  if ! git fetch --quiet --no-tags ${deepen[@]+"${deepen[@]}"} origin "+$BASE_REF:refs/remotes/$base" "$(git rev-parse HEAD)"; then
    echo "::error::The base could not be fetched. Check the action's base, or check out with fetch-depth: 0."
    exit 2
  fi
done

flags=(--yes --unattended "--base=$base" "--timeout=$TIMEOUT" "--max-cost=$MAX_COST" "--max-requests=$MAX_REQUESTS")
if [ -n "$FAIL_ON" ]; then flags+=("--fail-on=$FAIL_ON"); fi
if [ -n "$FOCUS" ]; then flags+=("--focus=$FOCUS"); fi
status=0
dwf review "${flags[@]}" || status=$?

run="$(dwf runs --json | node -p 'JSON.parse(fs.readFileSync(0))[0]?.runId ?? ""')"
# It was refused before it began, and has said why.
if [ -z "$run" ]; then exit "$status"; fi

dwf show "$run" --format github
for report in sarif:sarif markdown:md html:html; do
  file="$DWF_HOME/review.${report#*:}"
  dwf show "$run" --format "${report%:*}" >"$file"
  echo "${report%:*}=$file" >>"$GITHUB_OUTPUT"
done
# GitHub drops the whole of a summary that is over 1 MiB.
head -c 1000000 "$DWF_HOME/review.md" >>"$GITHUB_STEP_SUMMARY"
exit "$status"
