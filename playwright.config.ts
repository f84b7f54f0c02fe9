import { defineConfig } from '@playwright/test'
import which from 'which'

/** Left undefined, Playwright uses its own browser (`npx playwright install chromium`). */
const executablePath = process.env.CHROMIUM_PATH ?? which.sync('chromium', { nothrow: true }) ?? undefined

export default defineConfig({
  testDir: 'e2e',
  testMatch: '**/*.spec.ts',
  globalSetup: './e2e/rig/build.ts',
  projects: [
    { name: 'product', testIgnore: '**/e2e/packages/**' },
    // These need the npm registry.
    { name: 'packages', testDir: 'e2e/packages', timeout: 900_000 },
  ],
  workers: 1,
  timeout: 180_000,
  expect: { timeout: Number(process.env.RIG_WAIT_MS ?? 60_000) },
  forbidOnly: Boolean(process.env.CI),
  // A test that needs its second try is reported as flaky.
  retries: process.env.CI ? 1 : 0,
  reporter: 'list',
  use: { launchOptions: { executablePath }, screenshot: 'only-on-failure' },
})
