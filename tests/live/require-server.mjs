// Runs before Vitest, which would bury this line in a stack trace.
if (!process.env.CAIRN_LIVE_URL || !process.env.CAIRN_LIVE_MODEL) {
  console.error('Set CAIRN_LIVE_URL and CAIRN_LIVE_MODEL to a running server and its model: see docs/local-models.md.');
  process.exit(2);
}
