import path from 'node:path';
import * as z from 'zod';
import { type Catalogue, readFolders, type Source, type SourceFolder } from '../../config/catalogue/catalogue.ts';
import { listOf, parseFrontMatter } from '../../config/catalogue/front-matter.ts';
import { readPlainText } from '../../platform/fs/encoding.ts';
import { CairnError, UsageError } from '../../protocol/errors.ts';
import { EFFORTS, type Effort, MODES, type Mode } from '../../protocol/modes.ts';
import { ownToolName } from '../calls/aliases.ts';
import ask from './ask.md';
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
  model?: string;
  effort?: Effort;
  temperature?: number;
  /** The most that it may do. The session's mode holds when that is narrower. */
  mode?: Mode;
}

export const DEFAULT_PROFILE = 'coder';

const LOOKING = ['read', 'list', 'search'];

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
  builtIn('ask', 'Suggests shell commands; runs nothing', ask, [...LOOKING, 'recall', 'shell_history', 'command_docs']),
];

const fieldsSchema = z.object({
  description: z.coerce
    .string()
    .transform((text) => text.trim().replace(/\s+/g, ' '))
    .default(''),
  model: z.string().optional(),
  tools: z.preprocess((value) => listOf(value) ?? value, z.array(z.string().transform(ownToolName)).optional()),
  effort: z.enum(EFFORTS).optional(),
  temperature: z.number().min(0).max(2).optional(),
  mode: z.enum(MODES).optional(),
});

function loadProfile(file: string, source: Source): Profile | undefined {
  if (!file.endsWith('.md')) return undefined;
  const { fields, body } = parseFrontMatter(readPlainText(file) ?? '', { mustRead: ['tools', 'mode'] });
  const { data, error } = fieldsSchema.safeParse(
    Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== null)),
  );
  if (!data) throw new CairnError(error.issues.map((issue) => `${issue.path.join('.')}: ${issue.message}`).join('; '));
  const model = data.model === 'inherit' ? undefined : data.model;
  return { ...data, model, name: path.basename(file, '.md'), source, prompt: body || coder };
}

export function loadProfiles(folders: SourceFolder[]): Catalogue<Profile> {
  return readFolders(folders, loadProfile, BUILT_IN);
}

export function findProfile({ items, problems }: Catalogue<Profile>, name: string): Profile {
  const broken = problems.find((problem) => path.basename(problem.path) === `${name}.md`);
  if (broken) throw new UsageError(`${broken.path} cannot be loaded. ${broken.reason}. Mend it and try again.`);
  const found = items.find((profile) => profile.name === name);
  if (found) return found;
  const names = items.map((profile) => profile.name).join(', ');
  throw new UsageError(
    `There is no profile named "${name}". The profiles are: ${names}. A project's own need its trust.`,
  );
}
