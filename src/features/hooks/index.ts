import type { FeatureContext } from '../context.ts';
import { Hooks } from './hooks.ts';
import type { HooksSettings } from './settings.ts';

export { hooksSettings } from './settings.ts';

export function openHooks({ project, session, workspace }: FeatureContext<HooksSettings>): Hooks {
  return new Hooks({
    settings: () => project.settings.hooks,
    secrets: () => project.providers.secrets(),
    sessionId: session.id,
    root: workspace.root,
    env: project.env,
  });
}
