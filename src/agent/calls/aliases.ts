/** Models are trained on other agents' tools, and call Cairn's by those names. */
import type { JsonObject } from '../../protocol/json.ts';

/** In lower case, without `_` or `-`. */
const OTHER_NAMES: Record<string, string[]> = {
  read: ['readfile', 'view', 'viewfile', 'viewimage', 'openfile', 'cat', 'notebookread'],
  list: ['ls', 'glob', 'find', 'listdir', 'listdirectory', 'listfiles', 'globfilesearch'],
  search: ['grep', 'rg', 'grepsearch', 'grepfiles', 'searchfiles', 'searchfilecontent'],
  edit: ['multiedit', 'editfile', 'replace', 'strreplace', 'searchreplace', 'replacestringinfile'],
  write: ['writefile', 'createfile', 'writetofile'],
  move: ['mv', 'rename', 'movefile', 'renamefile'],
  delete: ['deletefile', 'removefile'],
  apply_patch: ['applypatch', 'patch'],
  bash: [
    'shell',
    'exec',
    'execcommand',
    'shellcommand',
    'runshellcommand',
    'runcommand',
    'runterminalcmd',
    'executecommand',
    'executebash',
    'terminal',
  ],
  job: ['jobs', 'writestdin', 'bashoutput', 'killshell', 'killbash'],
  fetch: ['webfetch'],
  web_search: ['websearch', 'googlewebsearch'],
  todo: ['todowrite', 'writetodos', 'updateplan'],
  task: ['agent'],
  ask_user: ['askuser', 'askuserquestion'],
  propose_plan: ['proposeplan', 'exitplanmode'],
};
const BY_OTHER_NAME = new Map(
  Object.entries(OTHER_NAMES).flatMap(([own, others]) => others.map((other) => [other, own] as const)),
);

/** Anthropic's editor is one tool, whose `command` says which of these it is. */
const EDITOR = /^str_replace_(based_edit_tool|editor)$/;
const EDITOR_COMMANDS = new Map([
  ['view', 'read'],
  ['create', 'write'],
  ['str_replace', 'edit'],
]);
const PATCH_HEREDOC = /^\s*apply_?patch\s*<<-?\s*(['"]?)(\w+)\1\r?\n([\s\S]*)\n\s*\2\s*$/;

/** What Cairn calls the tool that another agent calls this. */
export function ownToolName(written: string): string {
  const name = written.replace(/^(functions|default_api|tools?)[.:]/, '');
  if (name.startsWith('mcp__')) return name;
  return BY_OTHER_NAME.get(name.toLowerCase().replace(/[_-]/g, '')) ?? name.toLowerCase();
}

/** A patch that was sent as a command, the way that Codex once took them. */
function patchInCommand({ command, cmd, workdir }: JsonObject): string | undefined {
  const words = [command ?? cmd].flat();
  const last = words.at(-1);
  if (workdir || typeof last !== 'string') return undefined;
  return words.length === 2 && words[0] === 'apply_patch' ? last : PATCH_HEREDOC.exec(last)?.[3];
}

/** The tool that a call is meant for, with its arguments if they had to change. A tool of the very name comes first. */
export function meantCall(
  written: string,
  args: JsonObject,
  isTool: (name: string) => boolean,
): { name: string; args?: JsonObject } {
  const name = isTool(written) ? written : ownToolName(written);
  const input = name === 'bash' && isTool('apply_patch') && patchInCommand(args);
  if (input) return { name: 'apply_patch', args: { input } };
  if (name === 'job' && /^kill/i.test(written)) return { name, args: { ...args, action: 'stop' } };
  const { command, ...rest } = args;
  const editing = !isTool(name) && EDITOR.test(name) && EDITOR_COMMANDS.get(String(command));
  return editing ? { name: editing, args: rest } : { name };
}
