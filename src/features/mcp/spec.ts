import { createHash } from 'node:crypto';
import path from 'node:path';
import * as z from 'zod';
import { homeOf } from '../../config/paths.ts';
import { expandVariables } from '../../config/variables.ts';
import type { Environment } from '../../protocol/environment.ts';
import { UsageError } from '../../protocol/errors.ts';
import { isObject } from '../../protocol/json.ts';

export const TRANSPORTS = ['stdio', 'http', 'sse'] as const;
export type TransportName = (typeof TRANSPORTS)[number];

/** Other agents write this setting in milliseconds, and nobody means more than an hour. */
const MAX_SECONDS = 3600;

const text = z.union([z.string(), z.number(), z.boolean()]).transform(String);
const texts = z.record(z.string(), text).default({});
/** A variable can only be written in quotes. */
const unquoted = (value: unknown): unknown =>
  typeof value === 'string' && /^[\d.]+$/.test(value) ? Number(value) : value;
const milliseconds = z
  .preprocess(
    unquoted,
    z
      .number()
      .positive()
      .max(MAX_SECONDS * 24_000),
  )
  .transform((value) => (value > MAX_SECONDS ? value : value * 1000));

const oauthSchema = z.object({
  clientId: z.string().optional(),
  clientSecret: z.string().optional(),
  clientMetadataUrl: z.string().optional(),
  callbackPort: z.number().int().min(1).max(65_535).optional(),
  scope: z.string().optional(),
  grant: z.enum(['authorization_code', 'client_credentials']).optional(),
  /** PEM, to sign in with instead of a secret. */
  privateKey: z.string().optional(),
  algorithm: z.string().default('RS256'),
});

const entrySchema = z.object({
  type: z
    .string()
    .transform((type) => (/^streamable/i.test(type) ? 'http' : type))
    .pipe(z.enum(TRANSPORTS))
    .optional(),
  command: z.string().optional(),
  args: z.array(text).default([]),
  env: texts,
  cwd: z.string().optional(),
  url: z.string().optional(),
  headers: texts,
  oauth: oauthSchema.optional(),
  timeout: milliseconds.prefault(120),
  startTimeout: milliseconds.prefault(30),
  /** The first request waits for it in full. */
  required: z.boolean().default(false),
});

/** How to reach a server, with its variables filled in. Times are in milliseconds. */
export type Spec = z.infer<typeof entrySchema> & {
  cwd: string;
  /** What a program finds in `CLAUDE_PROJECT_DIR`. */
  projectDir: string;
  /** The values that variables brought in, by name. */
  variables: Record<string, string>;
  unset: string[];
  /** Why it must not be started as things are. */
  hazard?: string;
};

/** Where an entry's variables come from. */
export interface Place {
  env: Environment;
  folder: string;
}

export function digest(value: unknown): string {
  return createHash('sha256').update(JSON.stringify(value)).digest('hex');
}

/** An entry under Cairn's own key names, whichever agent it was written for. */
export function respelled(written: unknown): Record<string, unknown> {
  if (!isObject(written)) return {};
  const { serverUrl, httpUrl, transport, ...rest } = written;
  const given = rest.type ?? transport;
  const type = typeof given === 'string' && !given.includes('$') ? given.trim().toLowerCase() : given;
  return { ...rest, url: rest.url ?? serverUrl ?? httpUrl, type };
}

export function transportOf(written: unknown): TransportName {
  const { type, url, command } = respelled(written);
  if (type === 'sse' || type === 'stdio') return type;
  return url && !command ? 'http' : 'stdio';
}

function fillIn(
  written: unknown,
  { env, folder }: Place,
): Pick<Spec, 'variables' | 'unset' | 'hazard'> & { filled: unknown } {
  const json = JSON.stringify(written).replaceAll('${env:', '${');
  const input = /\$\{input:[^}]*\}/.exec(json)?.[0];
  if (input) throw new UsageError(`Cairn cannot ask for ${input}. Name an environment variable there instead.`);
  const places = {
    CLAUDE_PROJECT_DIR: folder,
    workspaceFolder: folder,
    workspaceFolderBasename: path.basename(folder),
    userHome: homeOf(env),
  };
  const variables: Record<string, string> = {};
  const unset = new Set<string>();
  for (const [, name = '', fallback] of json.matchAll(/\$\{(\w+)(:-)?/g)) {
    if (name in places) continue;
    const value = env[name];
    if (value) variables[name] = value;
    else if (!fallback) unset.add(name);
  }
  const lostRoot = [...unset].find((name) => new RegExp(`["= ]\\$\\{${name}\\}/`).test(json));
  const hazard = lostRoot && `${lostRoot} is not set, so a path would start at the root of the disk.`;
  return { filled: expandVariables(JSON.parse(json), { ...env, ...places }), variables, unset: [...unset], hazard };
}

function checkTarget({ command, url = '', headers }: z.infer<typeof entrySchema>, transport: TransportName): void {
  if (transport === 'stdio') {
    if (!command) throw new UsageError('It needs a "command" to run, or a "url".');
    return;
  }
  if (!/^https?:\/\//i.test(url) || !URL.canParse(url))
    throw new UsageError('Its "url" must be an http:// or https:// address.');
  const [bad] =
    Object.entries(headers).find(([name, value]) => !/^[\w.-]+$/.test(name) || /[^\t -~]/.test(value.trim())) ?? [];
  if (bad) throw new UsageError(`Its header "${bad}" holds a character that HTTP does not allow.`);
}

/** Throws a `UsageError` that says what is wrong with the entry, and never repeats a value. */
export function parseSpec(written: unknown, place: Place): Spec {
  if (!isObject(written)) throw new UsageError('It must be an object with a "command" or a "url".');
  const { filled, ...found } = fillIn(respelled(written), place);
  const { data, error } = entrySchema.safeParse(filled);
  if (!data)
    throw new UsageError(`${error.issues.map((issue) => `"${issue.path.join('.')}": ${issue.message}`).join('; ')}.`);
  checkTarget(data, transportOf(written));
  // A header left empty by an unset variable would be refused, where having none leads to signing in.
  const headers = Object.entries(data.headers).flatMap(([name, value]) =>
    /^(bearer)?$/i.test(value.trim()) ? [] : [[name.toLowerCase(), value.trim()]],
  );
  // No shell comes between, and people write these as if one did.
  const fromHome = (value: string): string => value.replace(/(?<=^|^-[\w-]+=)~(?=\/|$)/, () => homeOf(place.env));
  const env = Object.entries(data.env).map(([name, value]) => [name, fromHome(value)]);
  return {
    ...data,
    ...found,
    command: data.command && fromHome(data.command),
    args: data.args.map(fromHome),
    env: Object.fromEntries(env),
    headers: Object.fromEntries(headers),
    cwd: path.resolve(place.folder, fromHome(data.cwd ?? '')),
    projectDir: place.folder,
  };
}
