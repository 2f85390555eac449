import type { FeatureContext } from '../context.ts';
import { Hooks } from './hooks.ts';
import type { HooksSettings } from './settings.ts';

export { hooksSettings } from './settings.ts';

export const loadClaudeHooks = (): Promise<typeof import('./claude-settings.ts')> => import('./claude-settings.ts');

export function openHooks(context: FeatureContext<HooksSettings>): Hooks {
  return new Hooks(context);
}
