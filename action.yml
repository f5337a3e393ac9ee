name: aligned-check
description: Finds MSVC's C2719 and host/device layout faults in CUDA and C++ source, and shows them on the pull request.

inputs:
  args:
    description: >
      The arguments of aligned-check, such as `Solver.sln` or `-p build --msvc 2022-x64`. Quote one that has a space.
      Without any, the checker is only put on PATH.
    default: ""
  working-directory:
    description: Where to run it.
    default: .

runs:
  using: composite
  steps:
    - id: sources
      shell: bash
      run: '"$GITHUB_ACTION_PATH/packaging/action" key >>"$GITHUB_OUTPUT"'
    - id: cache
      uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/aligned-check
        key: ${{ steps.sources.outputs.key }}
    - if: steps.cache.outputs.cache-hit != 'true'
      uses: mamba-org/setup-micromamba@v2
    - shell: bash
      run: '"$GITHUB_ACTION_PATH/packaging/action" install "$RUNNER_TEMP/aligned-check"'
    # Saved now, because a finding fails the job.
    - if: steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/aligned-check
        key: ${{ steps.sources.outputs.key }}
    - if: inputs.args != ''
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        ARGUMENTS: ${{ inputs.args }}
      run: '"$GITHUB_ACTION_PATH/packaging/action" check "$ARGUMENTS"'
