import { bindCommands } from '../../protocol/command.ts';
import type { Extension } from '../../protocol/extension.ts';
import type { FeatureContext } from '../context.ts';
import { exportCommand } from './command.ts';

export function openExport(feature: FeatureContext): Extension {
  return { commands: bindCommands([exportCommand], { feature }) };
}
