import { escapePattern } from './path-pattern.ts';
import { matchesWildcard, type Rule, ruleMeaning } from './rules.ts';

type Meaning = Pick<Rule, 'kind' | 'pattern'>;

export type Translation =
  /** None for a tool that Cairn does not have. */
  | { meanings: Meaning[] }
  /** `Read(!x)`: a path taken out of the relative rules before it. */
  | { exception: Meaning }
  /** The cause, and the remedy. */
  | { problem: string };

/** What the paths of one settings file start from. */
export interface Anchors {
  /** The folder that a leading `/` stands for. */
  slash: string;
  /** For a project's file: whether that folder is the one Cairn works in, or lies above it. */
  project?: 'here' | 'above';
}

const tool = (pattern: string): Meaning => ({ kind: 'tool', pattern });
const every = (kind: Rule['kind']): Meaning => ({ kind, pattern: '*' });

/** What each of Claude Code's tools is in Cairn. */
const TOOLS = new Map<string, Meaning>([
  ['bash', every('bash')],
  ['read', every('read')],
  ['edit', every('edit')],
  ['webfetch', every('fetch')],
  ['websearch', tool('web_search')],
  ['write', tool('write')],
  ['grep', tool('search')],
  ['glob', tool('list')],
  ['ls', tool('list')],
  ['task', tool('task')],
  ['agent', tool('task')],
  ['skill', tool('skill')],
  ['todowrite', tool('todo')],
  ['askuserquestion', tool('ask_user')],
  ['exitplanmode', tool('propose_plan')],
  ['listmcpresourcestool', tool('mcp_resource')],
  ['readmcpresourcetool', tool('mcp_resource')],
]);

const READERS = ['read', 'grep', 'glob', 'ls', 'notebookread'];
const WRITERS = ['edit', 'write', 'multiedit', 'notebookedit'];

/** `timeout` and `command` are programs too, so `timeout:*` is a command's prefix. */
const BY_PARAMETER =
  /^((run_in_background|dangerouslyDisableSandbox|description|file_path|notebook_path|path):|(timeout|command):(?!\*$))/;

/** One entry of Claude Code's `permissions.deny`, in Cairn's terms. */
export function translateClaudeRule(text: string, anchors: Anchors): Translation {
  // JSON has no comments, so people put headings in the list.
  if (/^(#|\/\/\s|$)/.test(text)) return { meanings: [] };
  const [, written, inside] = /^([\w*][\w.*-]*)(?:\((.*)\))?$/s.exec(text) ?? [];
  const argument = inside?.trim();
  if (!written || argument === '')
    return { problem: 'A rule is a tool, or a tool and a pattern. Write it as Bash(rm *) or Read(.env).' };
  const name = written.toLowerCase();
  if (argument === undefined || /^\*\*?$/.test(argument)) return { meanings: wholeTools(written) };
  if (name.startsWith('mcp__') || name.includes('*')) return byArgument(written);

  const kind = READERS.includes(name) ? 'read' : WRITERS.includes(name) ? 'edit' : undefined;
  if (!kind && !TOOLS.has(name)) return { meanings: [] };
  if (BY_PARAMETER.test(argument)) return byArgument(written);
  if (kind) return pathRule(kind, argument, anchors);
  if (name === 'webfetch') return fetchRule(argument);
  if (name !== 'bash') return byArgument(written);
  return { meanings: [{ kind: 'bash', pattern: argument.replace(/\\([()])/g, '$1').replace(/\s*:\*$/, ' *') }] };
}

function byArgument(name: string): Translation {
  return { problem: `Cairn cannot tell calls of ${name} apart in this way. To stop them all, deny ${name} alone.` };
}

function wholeTools(written: string): Meaning[] {
  if (written.startsWith('mcp__')) {
    const isServer = !written.endsWith('*') && written.split('__').length === 2;
    return [tool(isServer ? `${written}__*` : written)];
  }
  const known = [...TOOLS].filter(([name]) => matchesWildcard(written.toLowerCase(), name));
  return [...(written.includes('*') ? [tool(written)] : []), ...known.map(([, meaning]) => meaning)];
}

function fetchRule(argument: string): Translation {
  const meaning = argument.startsWith('domain:') && ruleMeaning(`fetch(${argument.replace(/\.$/, '')})`);
  if (meaning) return { meanings: [meaning] };
  return {
    problem: 'Cairn judges a fetch by its host. Write WebFetch(domain:example.com) or WebFetch(domain:*.example.com).',
  };
}

function pathRule(kind: 'read' | 'edit', path: string, anchors: Anchors): Translation {
  if (/^(\$\{?[A-Z_]+\}?(\/|$)|%\w+%|[A-Za-z]:[\\/]|~\w[^/]*\/)|\\\w/.test(path))
    return {
      problem: 'A path takes no variable, drive or backslash. Start it with ./, ~/ or //, and use forward slashes.',
    };
  if (path.startsWith('!')) return { exception: { kind, pattern: path.slice(1) } };
  return { meanings: patternsFor(path, anchors).map((pattern) => ({ kind, pattern })) };
}

function patternsFor(path: string, { slash, project }: Anchors): string[] {
  if (/^(\/\/|~(\/|$))/.test(path)) return [path];
  const anchored = (rest: string): string => `/${escapePattern(slash)}/${rest}`;
  // The relative form follows a conversation into a copy of the project.
  if (path.startsWith('/')) return [anchored(path.slice(1)), ...(project === 'here' ? [`.${path}`] : [])];
  // A bare name matches at any depth, and in a deny rule so does one folder, as in `secrets/**`.
  const relative = /^(?!\.\.?(\/|$))[^/]+(\/(\*\*)?)?$/.test(path) ? `**/${path}` : path;
  return [relative, ...(project === 'above' ? [anchored(relative)] : [])];
}

/** Only a rule with a relative path can have exceptions. */
export function takesExceptions(text: string): boolean {
  return /^\w+\(\s*[^/~\s]/.test(text);
}
