name: tbench
description: Fail a job on a real slowdown, and keep every benchmark's history in the cache.
branding: {icon: activity, color: blue}

inputs:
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
  branch:
    description: The branch whose reports become baselines.
    default: ${{ github.event.repository.default_branch }}

outputs:
  results:
    description: The folder that holds report.json, report.html, junit.xml and history.html.
    value: .tbench/results

# Inputs reach the scripts only as variables, so that no shell reads them as code.
runs:
  using: composite
  steps:
    # This comes first, since a nested action replaces the two action_ values with its own.
    - id: prepare
      shell: bash
      env:
        REPOSITORY: ${{ github.server_url }}/${{ github.action_repository }}
        REF: ${{ github.action_ref }}
        BRANCH: ${{ inputs.branch }}
        # A change in any of these starts another history.
        WORK: |
          ${{ inputs.baselines }}
          ${{ inputs.command }}
          ${{ inputs.threads }}
          ${{ toJSON(matrix) }}
      run: '"$GITHUB_ACTION_PATH/ci/github.sh"'

    - uses: actions/cache/restore@v5
      with:
        path: .tbench/baselines
        key: ${{ steps.prepare.outputs.key }}
        restore-keys: ${{ steps.prepare.outputs.history }}

    - id: job
      shell: bash
      env:
        TBENCH_JOB_COMMAND: ${{ inputs.command }}
        TBENCH_JOB_THREADS: ${{ inputs.threads }}
        TBENCH_JOB_OPTIONS: ${{ inputs.options }}
        TBENCH_JOB_ACCEPT: ${{ inputs.accept }}
        TBENCH_JOB_KEEP: ${{ steps.prepare.outputs.keep }}
      run: '"$GITHUB_ACTION_PATH/ci/job.sh" --github-summary'

    - if: steps.prepare.outputs.keep == 'true' && hashFiles('.tbench/baselines/*.json') != ''
      uses: actions/cache/save@v5
      with:
        path: .tbench/baselines
        key: ${{ steps.prepare.outputs.key }}

    - if: always() && steps.job.outcome != 'skipped'
      uses: actions/upload-artifact@v7
      with:
        name: ${{ steps.prepare.outputs.key }}
        path: .tbench/results
        include-hidden-files: true
