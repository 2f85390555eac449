import type * as z from 'zod';
import { coreSettings } from '../config/schema.ts';
import { checksSettings } from '../features/checks/index.ts';
import { copiesSettings } from '../features/copies/index.ts';
import { editFeedbackSettings } from '../features/edit-feedback/index.ts';
import { hooksSettings } from '../features/hooks/index.ts';
import { mcpSettings } from '../features/mcp/index.ts';
import { raceSettings } from '../features/race/index.ts';
import { searchSettings } from '../features/search/index.ts';
import { undoSettings } from '../features/undo/index.ts';
import { worktreeSettings } from '../features/worktrees/index.ts';

/** All that a settings file can hold. */
export const settingsSchema = coreSettings.extend({
  ...searchSettings.shape,
  ...checksSettings.shape,
  ...copiesSettings.shape,
  ...editFeedbackSettings.shape,
  ...undoSettings.shape,
  ...worktreeSettings.shape,
  ...raceSettings.shape,
  ...mcpSettings.shape,
  ...hooksSettings.shape,
});

export type Settings = z.infer<typeof settingsSchema>;
