// Bundled ES modules ask for import.meta.url, which CommonJS lacks.
export const importMetaUrl = /* @__PURE__ */ (() => require('node:url').pathToFileURL(__filename).href)()
