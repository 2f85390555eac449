import { createHash } from 'node:crypto';
import { type ImportItem, isLeftOut } from './item.ts';
import { type Surroundings, stampOf } from './places.ts';

/** A line of a headless run does not use up the screen's offer, but the screen leaves nothing for that line to say. */
export type Audience = 'screen' | 'headless';

const digest = (text: string): string => createHash('sha256').update(text).digest('hex').slice(0, 12);

const stampKey = ({ cwd }: Surroundings, audience: Audience): string => `arrival:${audience}:stamp:${cwd}`;

/** The user's own things are named once, and not once in each project. */
function namedKey({ id }: Surroundings, audience: Audience, scope: ImportItem['scope']): string {
  return `arrival:${audience}:named:${scope === 'user' ? '' : id}`;
}

function identityOf({ kind, path, what, status }: ImportItem): string {
  return digest(JSON.stringify([kind, path, kind === 'sessions' ? '' : what, status]));
}

/** False when a survey would surely find nothing that has not been named. It only looks at files' times. */
export function mayHaveNews(project: Surroundings, audience: Audience): boolean {
  const stamp = stampOf(project);
  return stamp !== '' && project.keyValues.get(stampKey(project, audience)) !== digest(stamp);
}

export function notYetNamed(project: Surroundings, audience: Audience, items: ImportItem[]): ImportItem[] {
  const named = (['project', 'user'] as const).map((scope) =>
    project.keyValues.get(namedKey(project, audience, scope)),
  );
  const all = new Set(named.join(' ').split(' '));
  return items.filter((item) => isLeftOut(item) && !all.has(identityOf(item)));
}

export function markNamed(project: Surroundings, audience: Audience, items: ImportItem[]): void {
  const { keyValues } = project;
  for (const scope of ['project', 'user'] as const) {
    const key = namedKey(project, audience, scope);
    const fresh = items.filter((item) => item.scope === scope && isLeftOut(item)).map(identityOf);
    if (fresh.length) keyValues.set(key, [...new Set([...(keyValues.get(key)?.split(' ') ?? []), ...fresh])].join(' '));
  }
  keyValues.set(stampKey(project, audience), digest(stampOf(project)));
  if (audience === 'screen') markNamed(project, 'headless', items);
}
