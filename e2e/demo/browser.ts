import { chromium } from '@playwright/test'
import config from '../../playwright.config'

/** The browser that the tests use. */
export const launchBrowser = (options = {}) => chromium.launch({ ...config.use.launchOptions, ...options })
