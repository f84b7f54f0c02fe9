// Preloaded into the app. On SIGUSR2 it prints how much of the heap survives a collection.
const v8 = require('node:v8')

v8.setFlagsFromString('--expose-gc')
const collect = require('node:vm').runInNewContext('gc')
process.on('SIGUSR2', () => {
  collect()
  console.log(`heap ${process.memoryUsage().heapUsed}`)
})
