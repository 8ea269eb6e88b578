# Checks each pull request's names, and keeps one comment up to date with the result.
# Copy it to .github/workflows/dns.yaml, and change the paths in the step "Plan".
# It needs no cluster. Set the repository's variable ZONESMITH_URL to where you keep
# the archive for linux_amd64 that `make dist` builds.
name: DNS
"on": pull_request
permissions:
  contents: read
  pull-requests: write
defaults:
  run:
    # This sets pipefail, so a renderer that fails in a pipe fails the check.
    shell: bash
jobs:
  plan:
    runs-on: ubuntu-latest
    steps:
    - uses: actions/checkout@v4
    - name: Install
      env:
        ZONESMITH_URL: ${{ vars.ZONESMITH_URL }}
      run: |
        mkdir "$RUNNER_TEMP/bin"
        curl -fsSL "$ZONESMITH_URL" | tar -xz -C "$RUNNER_TEMP/bin"
        echo "$RUNNER_TEMP/bin" >> "$GITHUB_PATH"
    - name: Plan
      # For kustomize: kubectl kustomize overlays/prod | zonesmith plan --strict -f dns -f - ...
      run: zonesmith plan --strict -f dns -f apps -o markdown | tee "$RUNNER_TEMP/plan.md" "$GITHUB_STEP_SUMMARY"
    - name: Comment
      # A pull request from a fork may not write comments. Its result is in the job's summary.
      if: ${{ !cancelled() && github.event.pull_request.head.repo.full_name == github.repository }}
      env:
        GH_TOKEN: ${{ github.token }}
        PULL_REQUEST: ${{ github.event.pull_request.number }}
      run: gh pr comment "$PULL_REQUEST" --edit-last --create-if-none --body-file "$RUNNER_TEMP/plan.md"
