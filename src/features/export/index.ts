import { bindCommands } from '../../protocol/command.ts';
import type { Extension } from '../../protocol/extension.ts';
import type { FeatureContext } from '../context.ts';
import { exportCommand } from './command.ts';

export type { SessionExport } from './api.ts';
export type { ExportRequest, Format as ExportFormat } from './request.ts';

export const loadExportApi = (): Promise<typeof import('./api.ts')> => import('./api.ts');

export function openExport(feature: FeatureContext): Extension {
  return { commands: bindCommands([exportCommand], { feature }) };
}
