import { editJsonFile, readJsonFile, valueAt } from '../../../config/json-file.ts';
import { maskSecrets } from '../../../config/secret-patterns.ts';
import type { JsonObject } from '../../../protocol/json.ts';
import type { ImportItem } from '../item.ts';

/** What one file of another agent's has to give. */
export type Found = Pick<ImportItem, 'kind' | 'what' | 'status' | 'reason'>;

export const skipped = (kind: Found['kind'], what: string, reason: string): Found => ({
  kind,
  what,
  status: 'skipped',
  reason,
});

export const isEmpty = (value: unknown): boolean =>
  value == null || value === '' || (typeof value === 'object' && Object.keys(value).length === 0);

/** The keys of a settings file that nothing has dealt with. */
export function otherKeys(settings: JsonObject, dealtWith: readonly string[], reason: string): Found[] {
  return Object.keys(settings)
    .filter((key) => !key.startsWith('$') && !dealtWith.includes(key) && !isEmpty(settings[key]))
    .map((key) => skipped('other', key, reason));
}

/** A settings file of Cairn's, as it will be once the additions are saved. */
export class SettingsDraft {
  readonly file: string;
  private readonly present: JsonObject;
  private readonly additions: Array<{ key: string[]; value: unknown; toList: boolean }> = [];

  constructor(file: string) {
    this.file = file;
    this.present = readJsonFile(file);
  }

  get(...key: string[]): unknown {
    return this.addedAt(key)[0] ?? valueAt(this.present, key);
  }

  list(...key: string[]): unknown[] {
    return [[valueAt(this.present, key) ?? []].flat(), this.addedAt(key)].flat();
  }

  set(key: string[], value: unknown): void {
    this.additions.push({ key, value, toList: false });
  }

  append(key: string[], value: unknown): void {
    this.additions.push({ key, value, toList: true });
  }

  /** In order, so that a server is never saved without the rules that were added before it. */
  save(): void {
    const newFileMode = holdsSecret(this.additions) ? 0o600 : 0o644;
    for (const { key, value, toList } of this.additions)
      editJsonFile(this.file, { key: toList ? [...key, -1] : key, value, newFileMode });
  }

  private addedAt(key: string[]): unknown[] {
    return this.additions.filter((added) => added.key.join('\0') === key.join('\0')).map(({ value }) => value);
  }
}

export function holdsSecret(value: unknown): boolean {
  const text = typeof value === 'string' ? value : JSON.stringify(value, null, 1);
  return maskSecrets(text) !== text;
}
