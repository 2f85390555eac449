import { type AuthMethod, RequestError } from '@agentclientprotocol/sdk';
import type { Cairn, Session } from '../../runtime/api/index.ts';

const SAVED_KEY: AuthMethod = {
  id: 'saved-key',
  name: 'Use a saved key',
  description: 'Run "cairn auth" in a terminal first, or set a variable such as ANTHROPIC_API_KEY for this agent.',
};

const IN_TERMINAL: AuthMethod = {
  type: 'terminal',
  id: 'setup',
  name: 'Set up a provider',
  description: 'Choose a provider or a local server and enter its key, then leave with /quit.',
  args: ['--setup'],
};

/** A key never passes through the editor. */
export function authMethods(hasTerminal: boolean): AuthMethod[] {
  return hasTerminal ? [IN_TERMINAL, SAVED_KEY] : [SAVED_KEY];
}

function lacking(cairn: Cairn, { status }: Session): string | undefined {
  const provider = cairn.providers().find(({ name }) => name === status.provider);
  if (provider?.needsKey && provider.key === 'none')
    return `${provider.name} has no key. Run "cairn auth ${provider.name}", or set ${provider.keyEnv}.`;
  if (!status.model) return 'No model is set up. Run "cairn auth", or set a key such as ANTHROPIC_API_KEY.';
  return undefined;
}

/** Takes up a key that another process has saved. Without one, throws the error on which an editor offers to sign in. */
export function requireKey(cairn: Cairn, session: Session): void {
  if (!lacking(cairn, session)) return;
  cairn.reload();
  const problem = lacking(cairn, session);
  if (problem) throw RequestError.authRequired(undefined, problem);
}
