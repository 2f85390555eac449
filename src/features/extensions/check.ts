import * as z from 'zod';
import { UsageError } from '../../protocol/errors.ts';
import type { Extension } from '../../protocol/extension.ts';
import { isObject } from '../../protocol/json.ts';
import { aroundEachPart } from '../../protocol/turn.ts';
import { someOf } from '../../protocol/wording.ts';

const HOOKS: Array<keyof Extension> = [
  'discoverCommands',
  'onPrompt',
  'beforeTurn',
  'cautions',
  'aroundCall',
  'beforeRequest',
  'afterBatch',
  'beforeFinish',
  'afterTurn',
  'beforeCompact',
  'carryOver',
  'onEvent',
  'badges',
  'working',
  'forSubAgent',
  'close',
];

function extensionSchema(): z.ZodType {
  const aFunction = z.custom((value) => typeof value === 'function', 'must be a function');
  const name = z.string().regex(/^[\w-]{1,64}$/, 'must be up to 64 letters, digits, _ or -');
  const input = z.custom((value) => isObject(value) && 'safeParse' in value, 'must be a zod schema');
  const listOf = (item: z.ZodRawShape): z.ZodType =>
    z.preprocess((list) => (typeof list === 'function' ? [] : list), z.array(z.object(item))).optional();
  // Strict, so that a misspelt hook is not a guard that never runs.
  return z.strictObject({
    tools: listOf({ name, description: z.string(), input, run: aFunction }),
    commands: listOf({ name, description: z.string(), run: aFunction }),
    sections: listOf({ name: z.string(), render: aFunction }),
    ...Object.fromEntries(HOOKS.map((hook) => [hook, aFunction.optional()])),
  });
}

/** A guard on `edit` must hold for a patch too, so the user's `aroundCall` gets each of a call's parts as a call. */
function seeingEachPart(given: Extension): Extension {
  const fields = ['tools', 'commands', 'sections', ...HOOKS] as const;
  const bound = fields.map((field) => [
    field,
    typeof given[field] === 'function' ? given[field].bind(given) : given[field],
  ]);
  const extension: Extension = Object.fromEntries(bound);
  const { aroundCall, forSubAgent } = extension;
  return {
    ...extension,
    aroundCall:
      aroundCall && ((call, run, turn) => aroundEachPart(call, run, (part, inner) => aroundCall(part, inner, turn))),
    forSubAgent: forSubAgent && (() => seeingEachPart(forSubAgent())),
  };
}

/** Returns what came from plain JavaScript as an extension, or throws an error that says what is wrong with it. */
export function checkExtension(value: unknown): Extension {
  // A class's instance keeps its own state in fields, which are no concern of Cairn's.
  const isInstance = isObject(value) && Object.getPrototypeOf(value) !== Object.prototype;
  const issues = extensionSchema().safeParse(value).error?.issues ?? [];
  const faults = issues
    .filter(({ code }) => !(isInstance && code === 'unrecognized_keys'))
    .map(({ path, message }) => (path.length ? `${path.join('.')}: ${message}` : message));
  if (faults.length || !isObject(value))
    throw new UsageError(`It is not a valid extension: ${someOf(faults, { separator: '; ' })}.`);
  return seeingEachPart(value);
}
