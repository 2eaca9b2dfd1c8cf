name: Dynamic Workflows review
description: Reviews a pull request with AI subagents, and reports each finding on its line.
branding:
  icon: check-circle
  color: blue

inputs:
  model:
    description: The model, such as anthropic/claude-sonnet-4-6. Give its provider's key in env.
    required: true
  base:
    description: The branch, tag or commit to compare with.
    default: ${{ github.base_ref || github.event.repository.default_branch }}
  fail-on:
    description: Fail on a finding at least this severe (low, medium or high). By default, findings fail nothing.
    default: ""
  focus:
    description: What to look at hardest.
    default: ""
  max-cost:
    description: The budget in US dollars, where the model's price is known.
    default: "5"
  max-requests:
    description: The budget in requests.
    default: "200"
  timeout:
    description: Stop after this many seconds.
    default: "1200"
  working-directory:
    description: The folder to review.
    default: .

outputs:
  sarif:
    description: The path of the findings as SARIF.
    value: ${{ steps.review.outputs.sarif }}
  markdown:
    description: The path of the report as Markdown.
    value: ${{ steps.review.outputs.markdown }}
  html:
    description: The path of the report as one web page.
    value: ${{ steps.review.outputs.html }}

runs:
  using: composite
  steps:
    - name: Name this version of dwf
      id: version
      shell: bash
      run: node "$GITHUB_ACTION_PATH/action/version.mjs" >> "$GITHUB_OUTPUT"

    - name: Restore dwf
      id: built
      uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/dwf/dist
        key: dwf-${{ runner.os }}-${{ runner.arch }}-${{ steps.version.outputs.hash }}

    - name: Build dwf
      if: steps.built.outputs.cache-hit != 'true'
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/action/build.sh"

    - name: Keep dwf
      if: steps.built.outputs.cache-hit != 'true'
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/dwf/dist
        key: dwf-${{ runner.os }}-${{ runner.arch }}-${{ steps.version.outputs.hash }}

    # The jobs of a matrix share a name, and of two that save under one key, the second would lose its answers.
    - name: Name this review
      id: terms
      shell: bash
      env:
        TERMS: ${{ github.job }} ${{ inputs.model }} ${{ inputs.base }} ${{ inputs.working-directory }} ${{ inputs.focus }}
      run: node -p '"hash=" + require("node:crypto").createHash("sha256").update(process.env.TERMS).digest("hex")' >> "$GITHUB_OUTPUT"

    - name: Restore earlier answers
      uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/dwf/answers-${{ steps.terms.outputs.hash }}
        key: dwf-answers-${{ steps.terms.outputs.hash }}-${{ github.run_id }}-${{ github.run_attempt }}
        restore-keys: dwf-answers-${{ steps.terms.outputs.hash }}-

    - name: Review
      id: review
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        DWF_CACHE: ${{ runner.temp }}/dwf/answers-${{ steps.terms.outputs.hash }}
        DWF_MODEL: ${{ inputs.model }}
        BASE_REF: ${{ inputs.base }}
        FAIL_ON: ${{ inputs.fail-on }}
        FOCUS: ${{ inputs.focus }}
        MAX_COST: ${{ inputs.max-cost }}
        MAX_REQUESTS: ${{ inputs.max-requests }}
        TIMEOUT: ${{ inputs.timeout }}
      run: bash "$GITHUB_ACTION_PATH/action/review.sh"

    # Also after a failure or a cancellation, so that a retry pays for nothing twice.
    - name: Keep the answers
      if: always()
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/dwf/answers-${{ steps.terms.outputs.hash }}
        key: dwf-answers-${{ steps.terms.outputs.hash }}-${{ github.run_id }}-${{ github.run_attempt }}
