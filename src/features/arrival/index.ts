import type { CommandContext, CommandResult } from '../../protocol/command.ts';
import type { ImportHost } from './host.ts';
import { mayHaveNews } from './news.ts';

export type { ImportOptions } from './imports.ts';
export type { ImportItem } from './item.ts';
export { mayHaveNews } from './news.ts';
export type { ImportedSession } from './sessions/import-sessions.ts';

export const loadImports = (): Promise<typeof import('./imports.ts')> => import('./imports.ts');
export const loadImportReport = (): Promise<typeof import('./report.ts')> => import('./report.ts');
export const loadSessionImport = (): Promise<typeof import('./sessions/import-sessions.ts')> =>
  import('./sessions/import-sessions.ts');

export async function offerImport(host: ImportHost, onlyNew: boolean, context: CommandContext): Promise<CommandResult> {
  return (await import('./offer.ts')).offerImport(host, onlyNew, context);
}

export async function importNotice(host: ImportHost): Promise<string | undefined> {
  return mayHaveNews(host.project, 'headless') ? (await import('./offer.ts')).headlessNotice(host) : undefined;
}
