name: release
on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  build:
    strategy:
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm]
    runs-on: ${{ matrix.runner }}
    # The system that the bundle and the package are tested on.
    container: debian:12
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - run: ./dev release "$GITHUB_REF_NAME"
      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.runner }}
          path: build-release/dist

  publish:
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          merge-multiple: true
      - run: sha256sum -- *.tar.gz *.deb >SHA256SUMS
      - env:
          GH_TOKEN: ${{ github.token }}
        run: >-
          gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --verify-tag
          --notes "Before you upgrade, read $GITHUB_SERVER_URL/$GITHUB_REPOSITORY/blob/$GITHUB_REF_NAME/CHANGELOG.md"
          -- *.tar.gz *.deb SHA256SUMS
