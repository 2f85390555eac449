import * as z from 'zod';
import type { Environment } from '../../protocol/environment.ts';
import { CairnError } from '../../protocol/errors.ts';
import { defineTool, type Tool } from '../../protocol/tool.ts';
import { shorten } from '../../protocol/wording.ts';

const MAX_LENGTH = 16_000;
/** A program and up to two subcommands. No word can start with a dash or a dot, or hold a slash. */
const NAME = /^\w[\w.+-]{0,63}(?: +\w[\w.+-]{0,63}){0,2}$/;

function excerpt(page: string, search: string | undefined): string {
  const paragraphs = page.split('\n\n').filter((text) => text.toLowerCase().includes(search?.toLowerCase() ?? ''));
  const text = paragraphs.join('\n\n') || `The page does not mention "${search}".`;
  if (text.length <= MAX_LENGTH) return text;
  return `${shorten(text, MAX_LENGTH)}\n[Cut short. Use search to see the paragraphs about one flag or word.]`;
}

export function commandDocsTool(env: Environment, cacheFolder: string): Tool<{ command: string; search?: string }> {
  return defineTool({
    name: 'command_docs',
    kind: 'read',
    description: "A command's manual on this machine, from man or tldr. The command is not run.",
    input: z.object({
      command: z.string().describe('Only its name, such as "tar" or "git rebase"'),
      search: z.string().optional().describe('Show only the paragraphs that hold this text'),
    }),
    audience: 'named',
    subject: ({ command }) => command,
    touches: () => ({}),
    async run({ command, search }, { signal }) {
      if (!NAME.test(command.trim()))
        throw new CairnError('That is not a name. Give one such as "tar" or "git rebase", with no flag or path.');
      const name = command.trim().replace(/ +/g, '-');
      const page = await (await import('./manual.ts')).findManual(name, cacheFolder, env, signal);
      if (!page) throw new CairnError(`Neither man nor tldr has a page for ${name}. It may not be installed.`);
      return { text: excerpt(page, search) };
    },
  });
}
