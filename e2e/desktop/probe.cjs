// Loaded into the main process ahead of the app. It records what the app hands to the system, and passes it all on.
const { basename } = require('node:path')
const { dialog, Notification, powerSaveBlocker, safeStorage, Tray } = require('electron')

const probe = { notifications: [], blockers: [], questions: [] }
globalThis.probe = probe

function after(owner, name, record) {
  const original = owner[name]
  owner[name] = function (...args) {
    const result = original.apply(this, args)
    record({ self: this, argument: args.at(-1), result })
    return result
  }
}

after(Tray.prototype, 'setContextMenu', ({ argument }) => Object.assign(probe, { menu: argument }))
after(Tray.prototype, 'setImage', ({ argument }) => Object.assign(probe, { icon: basename(argument) }))
after(Notification.prototype, 'show', ({ self }) => probe.notifications.push(self))
after(powerSaveBlocker, 'start', ({ result }) => probe.blockers.push(result))

// Nobody is there to press a button, so the test does it.
dialog.showMessageBox = (options) =>
  new Promise((resolve) =>
    probe.questions.push({ ...options, press: (label) => resolve({ response: options.buttons?.indexOf(label) }) }),
  )

// An old Electron has only the blocking calls, and does not name its backend.
safeStorage.getSelectedStorageBackend ??= () => (safeStorage.isEncryptionAvailable() ? 'gnome_libsecret' : 'basic_text')
safeStorage.isAsyncEncryptionAvailable ??= async () => safeStorage.isEncryptionAvailable()
safeStorage.encryptStringAsync ??= async (text) => safeStorage.encryptString(text)
safeStorage.decryptStringAsync ??= async (data) => ({ result: safeStorage.decryptString(data), shouldReEncrypt: false })
