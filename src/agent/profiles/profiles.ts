import fs from 'node:fs';
import path from 'node:path';
import * as z from 'zod';
import { type Catalogue, GROUP, readFolders, type Source } from '../../config/catalogue/catalogue.ts';
import { listOf, parseFrontMatter } from '../../config/catalogue/front-matter.ts';
import { profileFolders, trustedFolders } from '../../config/catalogue/sources.ts';
import { readPlainText } from '../../platform/fs/encoding.ts';
import { CairnError, UsageError } from '../../protocol/errors.ts';
import { EFFORTS, type Effort, MODES, type Mode } from '../../protocol/modes.ts';
import { commandName, oneLine } from '../../protocol/wording.ts';
import { ownToolName } from '../calls/aliases.ts';
import ask from './ask.md';
import { CLAUDE_LIMITS, fromClaudeAgent, type ModelNames } from './claude-agent.ts';
import coder from './coder.md';
import explore from './explore.md';
import lean from './lean.md';

export interface Profile {
  name: string;
  description: string;
  source: Source;
  prompt: string;
  /** The only tools offered; a name may end in `*`. Absent means the usual ones. */
  tools?: string[];
  /** Never offered, whatever `tools` says. */
  disallowedTools?: string[];
  /** Of the MCP tools, it gets only those that say that they only read. */
  readOnlyMcp?: boolean;
  model?: string;
  effort?: Effort;
  temperature?: number;
  /** The most that it may do. The session's mode holds when that is narrower. */
  mode?: Mode;
}

type ProfileProject = Parameters<typeof profileFolders>[0] & { providers: ModelNames };

export const DEFAULT_PROFILE = 'coder';

const LOOKING = ['read', 'list', 'search'];

export const MCP_TOOLS = ['mcp__*', 'mcp_resource'];

const builtIn = (name: string, description: string, prompt: string, tools?: string[]): Profile => ({
  name,
  description,
  source: 'built-in',
  prompt,
  tools,
});

const BUILT_IN = [
  builtIn('coder', 'Every tool, and the full prompt', coder),
  builtIn('lean', 'Four tools and a short prompt, for small models', lean, ['read', 'edit', 'write', 'bash']),
  builtIn('explore', 'Reads and searches; changes nothing', explore, [...LOOKING, 'git']),
  {
    ...builtIn('ask', 'Suggests shell commands; runs nothing', ask, [
      ...LOOKING,
      'recall',
      'shell_history',
      'command_docs',
      ...MCP_TOOLS,
    ]),
    readOnlyMcp: true,
  },
];

const toolNames = z.preprocess(
  (value) => listOf(value) ?? value,
  z.array(z.string().transform(ownToolName)).optional(),
);

const fieldsSchema = z.object({
  description: z.coerce.string().transform(oneLine).default(''),
  model: z.string().optional(),
  tools: toolNames,
  disallowedTools: toolNames,
  effort: z.enum(EFFORTS).optional(),
  temperature: z.number().min(0).max(2).optional(),
  mode: z.enum(MODES).optional(),
});

function loadProfile(file: string, source: Source, { providers }: ProfileProject, ofClaude: boolean): Profile {
  const mustRead = ['tools', 'disallowedTools', 'mode', ...(ofClaude ? CLAUDE_LIMITS : [])];
  const { fields: written, body } = parseFrontMatter(readPlainText(file) ?? '', { mustRead });
  const given = Object.fromEntries(Object.entries(written).filter(([, value]) => value !== null));
  const { data, error } = fieldsSchema.safeParse(ofClaude ? fromClaudeAgent(given, providers) : given);
  if (!data) throw new CairnError(error.issues.map((issue) => `${issue.path.join('.')}: ${issue.message}`).join('; '));
  const model = data.model === 'inherit' ? undefined : data.model;
  const name = (ofClaude && typeof given.name === 'string' && commandName(given.name)) || path.parse(file).name;
  return { ...data, model, name, source, prompt: body || coder };
}

export function loadProfiles(project: ProfileProject): Catalogue<Profile> {
  const own = trustedFolders('agents', project).map(({ folder }) => folder);
  const load = (entry: string, source: Source): Profile | typeof GROUP | undefined => {
    const ofClaude = !own.includes(path.dirname(entry));
    if (ofClaude && fs.statSync(entry).isDirectory()) return GROUP;
    if (!/\.md$/i.test(entry) || (ofClaude && /\/readme\.md$/i.test(entry))) return undefined;
    const profile = loadProfile(entry, source, project, ofClaude);
    if (ofClaude && BUILT_IN.some(({ name }) => name === profile.name))
      throw new CairnError(`Cairn has a profile named ${profile.name} itself. Give this one another "name:"`);
    return profile;
  };
  return readFolders(profileFolders(project), load, BUILT_IN);
}

export function findProfile({ items, problems }: Catalogue<Profile>, name: string): Profile {
  const broken = problems.find((problem) => path.parse(problem.path).name === name);
  // One of Claude Code's cannot take a built-in profile's place, and so cannot break it.
  const isForeign = broken?.path.includes('/.claude/') && BUILT_IN.some((profile) => profile.name === name);
  if (broken && !isForeign)
    throw new UsageError(`${broken.path} cannot be loaded. ${broken.reason}. Mend it and try again.`);
  const found = items.find((profile) => profile.name === name);
  if (found) return found;
  const names = items.map((profile) => profile.name).join(', ');
  throw new UsageError(
    `There is no profile named "${name}". The profiles are: ${names}. A project's own need its trust.`,
  );
}
