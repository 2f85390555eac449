import * as z from 'zod';
import { shellQuote } from '../../platform/process/quote.ts';
import { isObject, type JsonObject, maybe, maybeText } from '../../protocol/json.ts';

/** A call as Claude Code would have made it. A hook is told the first of `names` that it matches. */
export interface ClaudeCall {
  names: string[];
  input: JsonObject;
}

/** Those that take much the same arguments there. */
const NAMES = new Map([
  ['fetch', ['WebFetch']],
  ['web_search', ['WebSearch']],
  ['task', ['Task', 'Agent']],
  ['skill', ['Skill']],
  ['todo', ['TodoWrite']],
  ['ask_user', ['AskUserQuestion']],
  ['propose_plan', ['ExitPlanMode']],
]);
const FILE_TOOLS = ['Bash', 'Read', 'Edit', 'MultiEdit', 'NotebookEdit', 'Write', 'Glob', 'LS', 'Grep'];
export const CLAUDE_TOOLS = [...FILE_TOOLS, ...[...NAMES.values()].flat()];

const known = z.object({
  path: maybeText,
  paths: maybe(z.array(z.string())),
  from: maybeText,
  to: maybeText,
  edits: maybe(z.array(z.looseObject({ old_string: z.string(), new_string: z.string() }))),
  items: maybe(z.array(z.object({ text: z.string(), status: z.string() }))),
});

/** Paths are absolute there, one call reads one file, and files are moved and deleted by commands. */
export function asClaudeCalls(tool: string, given: unknown, locate: (path: string) => string): ClaudeCall[] {
  const args = isObject(given) ? given : {};
  const { path, paths = [], from = '', to = '', edits = [], items } = known.parse(args);
  const one = (names: string[], input: JsonObject): ClaudeCall[] => [{ names, input }];
  const word = (name: string): string => shellQuote(locate(name));
  switch (tool) {
    case 'bash': {
      const timeout = typeof args.timeout === 'number' ? args.timeout * 1000 : undefined;
      return one(['Bash'], { command: args.command, timeout, run_in_background: args.background });
    }
    case 'move':
      return one(['Bash'], { command: `mv ${word(from)} ${word(to)}` });
    case 'delete':
      return one(['Bash'], { command: `rm -rf ${word(path ?? '')}` });
    case 'git':
      return one(['Bash'], { command: `git ${args.action}${path ? ` -- ${word(path)}` : ''}` });
    case 'read':
      return [...(path ? [path] : []), ...paths].flatMap((each) =>
        one(['Read'], { file_path: locate(each), offset: args.offset, limit: args.limit }),
      );
    case 'write':
      return one(['Write'], { file_path: locate(path ?? ''), content: args.content });
    case 'edit': {
      // A hook that knows only Edit must still see the text of every edit.
      const all = (side: 'old_string' | 'new_string'): string => edits.map((edit) => edit[side]).join('\n');
      const file_path = locate(path ?? '');
      const input = { ...edits[0], file_path, old_string: all('old_string'), new_string: all('new_string'), edits };
      return file_path.endsWith('.ipynb')
        ? one(['Edit', 'NotebookEdit'], { ...input, notebook_path: file_path, new_source: input.new_string })
        : one(['Edit', 'MultiEdit'], input);
    }
    case 'list':
      return one(['Glob', 'LS'], { pattern: args.glob ?? '*', path: locate(path || '.') });
    case 'search':
      return one(['Grep'], {
        pattern: args.pattern,
        path: locate(path || '.'),
        glob: args.glob,
        '-i': args.ignore_case,
      });
    case 'task':
      return one(NAMES.get(tool) ?? [], { prompt: args.prompt, subagent_type: args.agent });
    case 'skill':
      return one(NAMES.get(tool) ?? [], { skill: args.name });
    case 'todo':
      return one(NAMES.get(tool) ?? [], { todos: items?.map(({ text, status }) => ({ content: text, status })) });
    default:
      return one(NAMES.get(tool) ?? [tool], args);
  }
}
