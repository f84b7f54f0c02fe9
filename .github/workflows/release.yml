name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  test:
    uses: ./.github/workflows/test.yml

  macos:
    runs-on: macos-15
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 22
          cache: npm
      - run: npm ci
      - name: Build, sign and notarise
        env:
          CSC_LINK: ${{ secrets.CSC_LINK }}
          CSC_KEY_PASSWORD: ${{ secrets.CSC_KEY_PASSWORD }}
          APPLE_API_KEY_P8: ${{ secrets.APPLE_API_KEY_P8 }}
          APPLE_API_KEY_ID: ${{ secrets.APPLE_API_KEY_ID }}
          APPLE_API_ISSUER: ${{ secrets.APPLE_API_ISSUER }}
          APPLE_API_KEY: ${{ runner.temp }}/apple-api-key.p8
        run: |
          for name in CSC_LINK CSC_KEY_PASSWORD APPLE_API_KEY_P8 APPLE_API_KEY_ID APPLE_API_ISSUER; do
            [[ -n ${!name} ]] || { echo "::error::The secret $name is not set. See docs/releasing.md."; exit 1; }
          done
          printf '%s' "$APPLE_API_KEY_P8" >"$APPLE_API_KEY"
          npm run dist
      - uses: actions/upload-artifact@v4
        with:
          name: release-macos
          path: release/*.dmg
          if-no-files-found: error

  # Each image is checked as a user gets it, on a Mac of its own architecture.
  verify-macos:
    needs: macos
    strategy:
      matrix:
        include:
          - { os: macos-15, arch: arm64 }
          - { os: macos-15-intel, arch: x64 }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    env:
      PACKAGED_APP: /Applications/Claude Proxy.app/Contents/MacOS/Claude Proxy
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 22
          cache: npm
      - uses: actions/download-artifact@v5
        with:
          name: release-macos
          path: release
      - name: Verify the signature and the notarisation
        run: |
          app='/Applications/Claude Proxy.app'
          hdiutil attach release/*-${{ matrix.arch }}.dmg -nobrowse -readonly -mountpoint "$RUNNER_TEMP/image"
          ditto "$RUNNER_TEMP/image/Claude Proxy.app" "$app"
          codesign --verify --deep --strict --verbose=2 "$app"
          spctl --assess --type execute --verbose=2 "$app" 2>&1 | grep 'source=Notarized Developer ID'
          xcrun stapler validate "$app"
      - name: Run the main job in the app
        run: |
          brew install tmux
          npm ci
          npm run test:packages -- app.spec.ts

  linux:
    # The oldest system that the packages should run on, since node-pty is compiled against its glibc.
    runs-on: ubuntu-22.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 22
          cache: npm
      - name: Check that the tag names this version
        run: test "$GITHUB_REF_NAME" = "v$(node -p 'require("./package.json").version')"
      - run: npm ci
      - run: npm run dist
      - run: npm pack --pack-destination release
      - name: Run the main job in the deb and in the AppImage
        run: |
          sudo apt-get update
          sudo apt-get install --yes ./release/*.deb xvfb openbox dbus libfuse2
          PACKAGED_APP=/usr/bin/claude-proxy-desktop npm run test:packages -- app.spec.ts
          PACKAGED_APP=$(realpath release/*.AppImage) npm run test:packages -- app.spec.ts
      - uses: actions/upload-artifact@v4
        with:
          name: release-linux
          path: |
            release/*.AppImage
            release/*.deb
            release/*.tgz
          if-no-files-found: error

  publish:
    needs: [test, verify-macos, linux]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          pattern: release-*
          merge-multiple: true
      - env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          sha256sum -- *.* >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes -- *
