import { environmentSection } from '../../features/environment/environment.ts';
import type { Environment } from '../../protocol/environment.ts';
import { UsageError } from '../../protocol/errors.ts';
import type { Extension } from '../../protocol/extension.ts';
import type { Tool } from '../../protocol/tool.ts';
import type { RunOptions } from '../../runtime/options.ts';
import { BUILTIN_TOOLS, FILE_TOOLS } from '../../tools/builtin.ts';
import type { Brief } from '../parts.ts';
import type { Profile } from '../profiles/profiles.ts';

export interface BriefSources {
  root: string;
  env: Environment;
  profile: Profile;
  options: Pick<RunOptions, 'system' | 'tools' | 'context' | 'history' | 'files'>;
  extensions: readonly Extension[];
}

const HISTORY_TOOLS = ['recall', 'shell_history'];

function named(tool: Tool, names: string[]): boolean {
  return names.some((name) => (name.endsWith('*') ? tool.name.startsWith(name.slice(0, -1)) : name === tool.name));
}

function checkNames(available: Tool[], names: string[]): void {
  // A server's tools come and go, so only Cairn's own names can be known to be wrong.
  const unknown = names.filter((name) => !name.startsWith('mcp_') && !available.some((tool) => named(tool, [name])));
  if (unknown.length === 0) return;
  const valid = available.map((tool) => tool.name).join(', ');
  throw new UsageError(`There is no tool named ${unknown.join(', ')}. The tools are: ${valid}.`);
}

/** `--tools` beats the profile's list; the `--no-…` flags beat both. */
function selectTools(available: Tool[], { profile, options }: BriefSources): Tool[] {
  if (options.tools) checkNames(available, options.tools);
  const names = options.tools ?? profile.tools;
  const withheld = [
    ...(options.files === false ? FILE_TOOLS : []),
    ...(options.history === false || options.context === false ? HISTORY_TOOLS : []),
  ];
  return available.filter((tool) => !withheld.includes(tool.name) && (names ? named(tool, names) : !tool.byNameOnly));
}

/** Puts together the system prompt and the tools as they stand now. */
export async function assembleBrief(sources: BriefSources): Promise<Brief> {
  const { root, env, profile, options, extensions } = sources;
  const base = options.system ?? profile.prompt;
  const [sections, offered] = await Promise.all([
    Promise.all(extensions.map((extension) => extension.sections?.() ?? [])),
    Promise.all(extensions.map((extension) => extension.tools?.() ?? [])),
  ]);
  // An extension's tool takes the place of a built-in one of the same name.
  const available = new Map([...BUILTIN_TOOLS, ...offered.flat()].map((tool) => [tool.name, tool]));
  const tools = selectTools([...available.values()], sources);
  const wanted = sections.flat().filter(({ needs }) => !needs || tools.some((tool) => tool.name === needs));
  const environment = options.context === false ? [] : [environmentSection(root, env)];
  return { sections: [{ name: 'prompt', key: base, render: () => base }, ...environment, ...wanted], tools };
}
