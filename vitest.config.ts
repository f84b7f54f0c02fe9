import { defineConfig } from 'vitest/config'

export default defineConfig({
  test: {
    projects: [
      { test: { name: 'unit', include: ['{main,renderer}/**/*.test.{ts,tsx}'], testTimeout: 30_000 } },
      {
        test: {
          name: 'product',
          include: ['e2e/**/*.test.ts'],
          globalSetup: 'e2e/rig/build.ts',
          testTimeout: 180_000,
          hookTimeout: 180_000,
          expect: { poll: { timeout: Number(process.env.RIG_WAIT_MS ?? 60_000) } },
        },
      },
    ],
  },
})
