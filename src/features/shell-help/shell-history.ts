import * as z from 'zod';
import type { Environment } from '../../protocol/environment.ts';
import { CairnError, codeOf, RefusedError } from '../../protocol/errors.ts';
import { defineTool, type Tool } from '../../protocol/tool.ts';
import { shorten } from '../../protocol/wording.ts';

const DEFAULT_COUNT = 20;
const MAX_COUNT = 200;
const MAX_COMMAND_LENGTH = 2000;

async function maskedCommands(file: string, count: number): Promise<string[]> {
  const [{ lastCommands }, { maskSecrets }] = await Promise.all([
    import('./history-file.ts'),
    import('../../config/secret-patterns.ts'),
  ]);
  try {
    return lastCommands(file, count).map((command) => shorten(maskSecrets(command), MAX_COMMAND_LENGTH));
  } catch (error) {
    throw new CairnError(`The shell history in ${file} cannot be read (${codeOf(error)}). Answer without it.`);
  }
}

export function shellHistoryTool(env: Environment): Tool<{ count?: number }> {
  return defineTool({
    name: 'shell_history',
    kind: 'read',
    shows: 'history',
    description: "The user's latest shell commands, oldest first, with secrets masked.",
    input: z.object({
      count: z.number().int().min(1).optional().describe(`${DEFAULT_COUNT} unless given; at most ${MAX_COUNT}`),
    }),
    audience: 'named',
    subject: () => '',
    touches: () => ({}),
    async run({ count = DEFAULT_COUNT }, { canRead, workspace }) {
      const file = (await import('./history-file.ts')).findHistoryFile(env);
      if (!file) return { text: 'No shell history was found. The user can export HISTFILE to name its file.' };
      if (!canRead(workspace.resolve(file))) throw new RefusedError(`A deny rule hides ${file}.`);
      const commands = await maskedCommands(file, Math.min(count, MAX_COUNT));
      return { text: commands.map((command) => `$ ${command}`).join('\n') || 'The shell history is empty.' };
    },
  });
}
