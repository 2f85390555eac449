import type { Extension } from '../../protocol/extension.ts';
import type { FeatureContext } from '../context.ts';
import { environmentSection } from './environment.ts';
import { noticeMove } from './moved.ts';

export { LAST_FOLDER } from './moved.ts';
export { findPreferences, type Preference } from './preferences.ts';

/** Tells the model where it works: the machine, the folder, and that the folder has changed. */
export function openEnvironment(context: FeatureContext): Extension {
  const { project, workspace, options } = context;
  const sections = options.context === false ? [] : () => [environmentSection(workspace.root, project.env)];
  return { sections, beforeTurn: noticeMove(context), forSubAgent: () => ({ sections }) };
}
