# A tag such as v1.2.3 publishes the image, the chart and the archives, once the checks have passed.
name: release
on:
  push:
    tags: ['v[0-9]+.[0-9]+.[0-9]+*']
permissions: {}
jobs:
  check:
    runs-on: ubuntu-latest
    timeout-minutes: 90
    permissions: {contents: read}
    container:
      image: golang:1.26-bookworm
      # The test with Samba makes a network namespace.
      options: --privileged
    steps:
    - uses: actions/checkout@v5
      with: {persist-credentials: false}
    - uses: mamba-org/setup-micromamba@v2
    - run: git config --global safe.directory "$PWD" && .ci/run

  publish:
    needs: check
    runs-on: ubuntu-latest
    timeout-minutes: 60
    permissions: {contents: write, packages: write}
    env:
      GH_TOKEN: ${{ github.token }}
    steps:
    - uses: actions/checkout@v5
      with: {fetch-depth: 0, persist-credentials: false}
    - uses: actions/setup-go@v6
      with: {go-version-file: go.mod, cache: false}
    - uses: azure/setup-helm@v4
    - name: Build
      run: |
        make dist
        # The packaged chart has the image of its release as a default.
        sed -i "s|^image: .*|image: ghcr.io/${GITHUB_REPOSITORY,,}:$GITHUB_REF_NAME|" charts/zonesmith/values.yaml
        helm package charts/zonesmith --version "${GITHUB_REF_NAME#v}" --app-version "$GITHUB_REF_NAME" --destination "$RUNNER_TEMP"
        git checkout charts
    - name: Publish
      run: |
        docker login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<<"$GH_TOKEN"
        helm registry login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<<"$GH_TOKEN"
        chart=$RUNNER_TEMP/zonesmith-${GITHUB_REF_NAME#v}.tgz
        make push IMAGE="ghcr.io/${GITHUB_REPOSITORY,,}:$GITHUB_REF_NAME"
        helm push "$chart" "oci://ghcr.io/${GITHUB_REPOSITORY_OWNER,,}/charts"
        gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes dist/* "$chart"
