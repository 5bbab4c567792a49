# A gated perf job for GitLab 17 or later. docs/ci.md shows how to include it.
spec:
  inputs:
    repository:
      description: The git address of tbench.
    ref:
      description: The tag, branch or commit of tbench to use.
      default: v0.3.0
    job:
      description: The job's name.
      default: perf
    command:
      description: The program to measure, with its arguments. Without it, tbench's own suite.
      default: ""
    threads:
      description: The thread counts, as for --threads.
      default: auto
    options:
      description: Further arguments of tbench run, such as benchmarks' names or --margin 10.
      default: ""
    accept:
      description: A pattern for the ids of the rows that may be slower, as for --accept.
      default: ""
    baselines:
      description: A name for the baselines. Change it to start again.
      default: v1
      regex: ^[\w.-]+$
---
"$[[ inputs.job ]]":
  # Inputs reach the scripts only as variables, so that no shell reads them as code.
  variables:
    TBENCH_JOB_REPOSITORY: {value: "$[[ inputs.repository ]]", expand: false}
    TBENCH_JOB_REF: {value: "$[[ inputs.ref ]]", expand: false}
    TBENCH_JOB_COMMAND: {value: "$[[ inputs.command ]]", expand: false}
    TBENCH_JOB_THREADS: {value: "$[[ inputs.threads ]]", expand: false}
    TBENCH_JOB_OPTIONS: {value: "$[[ inputs.options ]]", expand: false}
    TBENCH_JOB_ACCEPT: {value: "$[[ inputs.accept ]]", expand: false}
  rules:
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
      variables: {TBENCH_JOB_KEEP: "true", TBENCH_OWN_CACHE: pull-push, TBENCH_OPEN_CACHE: push}
    - if: $CI_MERGE_REQUEST_IID
      variables: {TBENCH_JOB_KEEP: "false", TBENCH_OWN_CACHE: pull, TBENCH_OPEN_CACHE: pull}
  # Merge requests cannot read a protected branch's cache, so they get an open copy. Anyone who can
  # push may replace that copy, so the main branch never reads it.
  cache:
    - key: tbench-$CI_JOB_NAME_SLUG-$[[ inputs.baselines ]]
      paths: [.tbench/baselines]
      policy: $TBENCH_OWN_CACHE
    - key: tbench-open-$CI_JOB_NAME_SLUG-$[[ inputs.baselines ]]
      paths: [.tbench/baselines]
      policy: $TBENCH_OPEN_CACHE
      unprotect: true
  script:
    - tbench_source=$(mktemp -d)
    - trap 'rm -rf "$tbench_source"' EXIT
    - git -C "$tbench_source" init -q
    - git -C "$tbench_source" fetch -q --depth 1 -- "$TBENCH_JOB_REPOSITORY" "$TBENCH_JOB_REF"
    - git -C "$tbench_source" checkout -q FETCH_HEAD
    - tbench_bin=$("$tbench_source/ci/install.sh" "$TBENCH_JOB_REPOSITORY" "$TBENCH_JOB_REF")
    - PATH=$tbench_bin:$PATH "$tbench_source/ci/job.sh"
  artifacts:
    when: always
    paths: [.tbench/results]
    reports: {junit: .tbench/results/junit.xml}
