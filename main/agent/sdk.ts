/** Loaded with the first run, as it weighs on the memory of a core that may never start one. */
export const loadSdk = () => import('@anthropic-ai/claude-agent-sdk/core')
