import type { Scope } from '../context.ts';
import { Hooks } from './hooks.ts';

export function openHooks({ host, session, workspace }: Scope): Hooks {
  return new Hooks({
    settings: () => host.settings.hooks,
    secrets: () => host.providers.secrets(),
    sessionId: session.id,
    root: workspace.root,
    env: host.env,
  });
}
