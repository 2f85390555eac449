import path from 'node:path';
import type { Extension } from '../../protocol/extension.ts';
import type { FeatureContext } from '../context.ts';
import { commandDocsTool } from './command-docs.ts';
import { shellHistoryTool } from './shell-history.ts';

export function openShellHelp({ project }: FeatureContext): Extension {
  const help: Extension = {
    tools: [
      shellHistoryTool(project.env),
      commandDocsTool(project.env, path.join(project.paths.cache, 'command-docs')),
    ],
  };
  return { ...help, forSubAgent: () => help };
}
