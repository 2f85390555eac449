import { UsageError } from '../../protocol/errors.ts';
import { type Extension, offered, type PromptSection } from '../../protocol/extension.ts';
import type { SessionOptions } from '../../protocol/options.ts';
import type { Tool } from '../../protocol/tool.ts';
import type { Brief } from '../parts.ts';
import type { Profile } from '../profiles/profiles.ts';

export interface BriefSources {
  profile: Profile;
  options: Pick<SessionOptions, 'system' | 'appendSystem' | 'tools' | 'context' | 'history' | 'files'>;
  extensions: readonly Extension[];
  /** The model's id, which decides how it is asked to change files. */
  model?: string;
}

const PATCH = 'apply_patch';
const REPLACED_BY_PATCH = ['edit', 'write'];
/** OpenAI's models since GPT-5 are trained on patches. */
const PREFERS_PATCHES = /^(?!.*(oss|gpt-[34])).*(gpt-|codex)/i;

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
function selectTools(available: Tool[], { profile, options, model = '' }: BriefSources): Omit<Brief, 'sections'> {
  if (options.tools) checkNames(available, options.tools);
  const names = options.tools ?? profile.tools;
  const withheld = { files: options.files === false, history: options.history === false || options.context === false };
  const allowed = available.filter(
    (tool) => !(tool.shows && withheld[tool.shows]) && !named(tool, profile.disallowedTools ?? []),
  );
  const chosen = allowed.filter((tool) => (names ? named(tool, names) : tool.audience !== 'named'));
  const patch = allowed.filter(({ name }) => name === PATCH);
  const isReplaced = ({ name }: Tool): boolean => REPLACED_BY_PATCH.includes(name);
  if (names?.includes(PATCH)) return { tools: chosen, alsoAccepted: allowed.filter(isReplaced) };
  const replaced = chosen.filter(isReplaced);
  const others = chosen.filter(({ name }) => name !== PATCH);
  if (patch.length && replaced.length === REPLACED_BY_PATCH.length && PREFERS_PATCHES.test(model))
    return { tools: [...others.filter((tool) => !isReplaced(tool)), ...patch], alsoAccepted: replaced };
  return { tools: others, alsoAccepted: replaced.length ? patch : [] };
}

async function withKey(section: PromptSection): Promise<Brief['sections'][number]> {
  if (section.key !== undefined) return { ...section, key: section.key };
  const text = await section.render();
  return { ...section, key: text, render: () => text };
}

/** Puts together the system prompt and the tools as they stand now. */
export async function assembleBrief(sources: BriefSources): Promise<Brief> {
  const { profile, options, extensions } = sources;
  const [sections, toolLists] = await Promise.all([
    Promise.all(extensions.map((extension) => offered(extension.sections))),
    Promise.all(extensions.map((extension) => offered(extension.tools))),
  ]);
  const available = new Map(toolLists.flat().map((tool) => [tool.name, tool]));
  const { tools, alsoAccepted } = selectTools([...available.values()], sources);
  const wanted = sections.flat().filter(({ needs }) => !needs || tools.some((tool) => tool.name === needs));
  const base: PromptSection = { name: 'prompt', render: () => options.system ?? profile.prompt };
  const { appendSystem } = options;
  const appended = appendSystem ? [{ name: 'appended', render: () => appendSystem }] : [];
  return { sections: await Promise.all([base, ...wanted, ...appended].map(withKey)), tools, alsoAccepted };
}
