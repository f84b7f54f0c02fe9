appId: app.claude-proxy.desktop
productName: Claude Proxy
artifactName: claude-proxy-${version}-${os}-${arch}.${ext}
directories:
  buildResources: assets
  output: release
publish: null

files:
  - dist/*.cjs
  - dist/renderer/**
  - dist/swagger/**
  - assets/icon.png
  - assets/tray/*.png
  # The app runs the user's own `claude`.
  - "!node_modules/@anthropic-ai{,/**}"
  # Of the native modules, only what this platform and architecture load.
  - "!node_modules/@libsql/!(${platform}-${arch}|${platform}-${arch}-gnu){,/**}"
  - "!node_modules/node-pty/prebuilds/!(${platform}-${arch}){,/**}"
  - "!node_modules/node-pty/{deps,scripts,src,third_party,typings,node-addon-api}{,/**}"
  - "!node_modules/node-pty/build/!(Release){,/**}"
  - "!node_modules/node-pty/build/Release/!(pty.node|spawn-helper){,/**}"
  - "!node_modules/node-addon-api{,/**}"
  - "!node_modules/**/*.{map,test.js}"
asarUnpack:
  - node_modules/node-pty/**
  - node_modules/@libsql/**
# Both native modules use Node-API, so one build serves Node and Electron.
npmRebuild: false
afterPack: scripts/after-pack.mjs
electronLanguages: [en, en-US]

electronFuses:
  runAsNode: false
  enableNodeCliInspectArguments: false
  # Turning this off would also turn off NODE_EXTRA_CA_CERTS, which a backend behind a private CA needs.
  enableNodeOptionsEnvironmentVariable: true
  enableEmbeddedAsarIntegrityValidation: true
  onlyLoadAppFromAsar: true
  grantFileProtocolExtraPrivileges: false

mac:
  target:
    - target: dmg
      arch: [arm64, x64]
  category: public.app-category.developer-tools
  icon: assets/icon-mac.png
  minimumSystemVersion: "13.0"
  hardenedRuntime: true
  entitlements: assets/entitlements.mac.plist
  entitlementsInherit: assets/entitlements.mac.plist
  notarize: true
  extendInfo:
    LSUIElement: true

linux:
  target: [AppImage, deb]
  # `claude-proxy` is the npm package's command.
  executableName: claude-proxy-desktop
  syncDesktopName: true
  category: Development
  icon: assets/icon.png
  maintainer: Claude Proxy contributors

deb:
  # Electron's libraries, then the programs that the app runs.
  depends:
    - libasound2
    - libatspi2.0-0
    - libgbm1
    - libgtk-3-0
    - libnotify4
    - libnss3
    - libsecret-1-0
    - libuuid1
    - libxss1
    - libxtst6
    - xdg-utils
    - curl
    - tmux (>= 3.2)
