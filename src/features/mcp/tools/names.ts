import { digest } from '../spec.ts';

/** The longest tool name that every provider takes. */
const MAX_NAME_LENGTH = 64;
const MAX_SERVER_LENGTH = 32;
const HASH_LENGTH = 8;

/**
 * A name for each that fits, whatever their order. One that fits already is kept; in the others `_` replaces what
 * is unfit, and a hash of the original ends those that would be too long or the same as another.
 */
export function distinctNames(originals: string[], maxLength: number, unfit: RegExp): Map<string, string> {
  const cleaned = originals.map((original) => original.replace(unfit, '_'));
  const counts = new Map<string, number>();
  for (const name of cleaned) counts.set(name, (counts.get(name) ?? 0) + 1);
  return new Map(
    originals.map((original, index) => {
      const name = cleaned[index] ?? '';
      if (name && name.length <= maxLength && (name === original || counts.get(name) === 1)) return [original, name];
      const stem = name.slice(0, maxLength - HASH_LENGTH - 1).replace(/_+$/, '');
      return [original, `${stem}_${digest(original).slice(0, HASH_LENGTH)}`];
    }),
  );
}

/** Servers by their `mcp__server__`. No `__` is left inside one, so that no prefix is the start of another. */
export function byPrefix<Item extends { name: string }>(servers: Item[]): Map<string, Item> {
  const originals = servers.map(({ name }) => name);
  const names = distinctNames(originals, MAX_SERVER_LENGTH, /[^A-Za-z\d-]+/g);
  return new Map(
    servers.map((server) => {
      const name = names.get(server.name)?.replace(/_$/, `_${digest(server.name).slice(0, HASH_LENGTH)}`);
      return [`mcp__${name}__`, server];
    }),
  );
}

/** Gives each of a server's tools or prompts the name that it goes by in Cairn. */
export function named<Item extends { name: string }>(prefix: string, items: Item[]): Array<[string, Item]> {
  const originals = items.map(({ name }) => name);
  const names = distinctNames(originals, MAX_NAME_LENGTH - prefix.length, /[^\w-]/g);
  return items.map((item) => [`${prefix}${names.get(item.name)}`, item]);
}
