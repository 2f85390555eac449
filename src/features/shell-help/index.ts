import path from 'node:path';
import type { Extension } from '../../protocol/extension.ts';
import type { Scope } from '../context.ts';
import { commandDocsTool } from './command-docs.ts';
import { shellHistoryTool } from './shell-history.ts';

export function openShellHelp({ host }: Scope): Extension {
  const help: Extension = {
    tools: () => [shellHistoryTool(host.env), commandDocsTool(host.env, path.join(host.paths.cache, 'command-docs'))],
  };
  return { ...help, forSubAgent: () => help };
}
