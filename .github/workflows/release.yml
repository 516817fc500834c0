name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: write

jobs:
  release:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0 # Go reads the version from the tag.
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
          cache: false
      - run: go test ./...
      - run: go run ./cmd/release
      - run: gh release create "$GITHUB_REF_NAME" dist/release/* --verify-tag --generate-notes
        env:
          GH_TOKEN: ${{ github.token }}
