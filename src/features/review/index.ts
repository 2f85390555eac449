import { bindCommands } from '../../protocol/command.ts';
import type { Extension } from '../../protocol/extension.ts';
import type { FeatureContext } from '../context.ts';
import type { UndoParts } from '../undo/index.ts';
import { reviewCommands } from './commands.ts';

export function openReview(context: FeatureContext, undo: UndoParts): Extension {
  return { commands: bindCommands(reviewCommands, { feature: context, sessionDiff: undo.sessionDiff }) };
}
