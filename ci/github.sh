#!/usr/bin/env bash
# The first step of action.yml: installs tbench, names the cache, and says whether to keep the report.
set -euo pipefail
"$(dirname "$0")/install.sh" "$REPOSITORY" "$REF" >>"$GITHUB_PATH"

# Other events, such as pull_request_target, name the main branch while they may run other code.
keep=false
case $GITHUB_EVENT_NAME in
push | schedule | workflow_dispatch) [ "$GITHUB_REF" != "refs/heads/$BRANCH" ] || keep=true ;;
esac

# A cache cannot be replaced, so each run saves under a new key and restores the newest of its history.
# The workflow's reference ends with the branch, which must not count.
read -r digest _ < <(printf '%s\n' "${GITHUB_WORKFLOW_REF%%@*}" "$WORK" | sha256sum)
history=tbench-$GITHUB_JOB-${digest:0:12}-
cat >>"$GITHUB_OUTPUT" <<END
keep=$keep
history=$history
key=$history$GITHUB_RUN_ID-$(date +%s)-$$
END

# A runner that is used again may still hold another history.
rm -rf .tbench/baselines
