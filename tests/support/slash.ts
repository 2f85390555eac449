import { runCommand } from '../../src/runtime/commands/registry.ts';

/** Runs a slash command as a front end would. Confirmations get a yes unless `context` says otherwise. */
export function slash(app, conversation, line, context = {}) {
  const signal = new AbortController().signal;
  return runCommand(line, {
    app,
    conversation,
    signal,
    interactive: true,
    ask: async () => ({ choice: 'yes' }),
    ...context,
  });
}
