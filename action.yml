name: hotshard diff
description: Says what a pull request does to a DynamoDB design's headroom and bill, and fails only on a regression.

inputs:
  scenarios:
    description: The scenarios to check, one path or glob on each line.
    required: true
  flags:
    description: More flags for `hotshard diff`, such as `--strategy sharded --margin 1.5`.
    default: ""
  command:
    description: The hotshard to run. By default it is built from this action's own source, and cached.
    default: ""
  token:
    description: "For the comment, which needs `pull-requests: write`. Without that, the result is only in the job's summary."
    default: ${{ github.token }}

runs:
  using: composite
  steps:
    - id: source
      if: inputs.command == ''
      shell: bash
      run: |
        cd "$GITHUB_ACTION_PATH"
        digest=$(find Cargo.toml Cargo.lock src -type f -print0 | sort -z | xargs -0 cat | git hash-object --stdin)
        echo "digest=$digest" >> "$GITHUB_OUTPUT"
    - id: built
      if: inputs.command == ''
      uses: actions/cache/restore@v5
      with:
        path: ${{ runner.temp }}/hotshard
        key: hotshard-${{ runner.os }}-${{ runner.arch }}-${{ steps.source.outputs.digest }}
    - if: inputs.command == '' && steps.built.outputs.cache-hit != 'true'
      shell: bash
      run: cargo install --locked --path "$GITHUB_ACTION_PATH" --root "$RUNNER_TEMP/hotshard"
    # Saved now, since a job that finds a regression fails, and would save nothing at its end.
    - if: inputs.command == '' && steps.built.outputs.cache-hit != 'true'
      uses: actions/cache/save@v5
      with:
        path: ${{ runner.temp }}/hotshard
        key: ${{ steps.built.outputs.cache-primary-key }}
    - shell: bash
      run: python3 "$GITHUB_ACTION_PATH/.github/action/review.py"
      env:
        HOTSHARD_SCENARIOS: ${{ inputs.scenarios }}
        HOTSHARD_FLAGS: ${{ inputs.flags }}
        HOTSHARD_COMMAND: ${{ inputs.command || format('{0}/hotshard/bin/hotshard', runner.temp) }}
        HOTSHARD_TOKEN: ${{ inputs.token }}
