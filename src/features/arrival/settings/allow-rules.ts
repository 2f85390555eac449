import { translateClaudeRule } from '../../../permissions/claude-rule.ts';
import { escapePattern } from '../../../permissions/path-pattern.ts';
import { type Rule, ruleMeaning } from '../../../permissions/rules.ts';
import { type Found, holdsSecret, type SettingsDraft, skipped } from './draft.ts';

type Meaning = Pick<Rule, 'kind' | 'pattern'>;
type Translated = { meaning: Meaning } | { problem: string };

/** `slash` is the pattern for the folder that a leading `/` stands for. */
function translate(written: string, slash: string): Translated {
  if (written.includes('${')) return { problem: 'Cairn would fill in its variable, and so change its meaning.' };
  if (holdsSecret(written)) return { problem: 'It seems to hold a secret.' };
  const translation = translateClaudeRule(written, { slash: '/' });
  if (!('meanings' in translation) || /^\*|^(?!mcp__)[^(]*\*/.test(written))
    return { problem: 'Cairn has no rule of this form.' };
  const [meaning] = translation.meanings;
  if (!meaning) return { problem: 'Cairn has no such tool.' };
  const [, path] = /^\w+\(\s*(.+?)\s*\)$/s.exec(written) ?? [];
  if (!path || meaning.pattern === '*' || (meaning.kind !== 'read' && meaning.kind !== 'edit')) return { meaning };
  // Those patterns are as wide as a deny rule may be meant. An allow rule is read as narrowly.
  const pattern = path.startsWith('//') ? path.slice(1) : path.startsWith('/') ? slash + path : path;
  return { meaning: { kind: meaning.kind, pattern } };
}

function spelt({ kind, pattern }: Meaning): string {
  return kind === 'tool' ? pattern : pattern === '*' ? kind : `${kind}(${pattern})`;
}

/** Errs towards yes. Paths can be spelt in too many ways to be told apart. */
function mayOverlap(one: Meaning, other: Meaning): boolean {
  if (one.kind !== other.kind)
    return [one, other].some(({ kind }) => kind === 'edit') && [one, other].some(({ pattern }) => pattern === 'write');
  if (one.kind === 'read' || one.kind === 'edit') return true;
  const [start = '', otherStart = ''] = [one, other].map(({ pattern }) => pattern.split('*')[0]?.trimEnd());
  return start.startsWith(otherStart) || otherStart.startsWith(start);
}

/** JSON has no comments, so people put headings in the list. */
export function rulesIn(list: unknown): string[] {
  const texts = [list ?? []].flat().map((rule) => (typeof rule === 'string' ? rule.trim() : JSON.stringify(rule)));
  return texts.filter((rule) => !/^(#|\/\/\s|$)/.test(rule));
}

export interface AllowRules {
  allow: string[];
  /** From all of Claude Code's files. There they carve exceptions out of the allow rules. */
  ask: string[];
  /** The folder of the user's own settings. A project's paths are relative. */
  userFolder?: string;
}

export function addAllowRules({ allow, ask, userFolder }: AllowRules, draft: SettingsDraft): Found[] {
  const slash = userFolder ? escapePattern(userFolder) : '.';
  const asked = ask.flatMap((text) => {
    const translation = translateClaudeRule(text, { slash: '/' });
    // One that cannot be read may be about any call of its tool.
    const read =
      'meanings' in translation ? translation : translateClaudeRule(text.split('(')[0] ?? '', { slash: '/' });
    return 'meanings' in read ? read.meanings.map((meaning) => ({ ...meaning, text })) : [];
  });
  const present = new Set(
    draft
      .list('permissions', 'allow')
      .flatMap((rule) => ruleMeaning(String(rule)) ?? [])
      .map(spelt),
  );
  return allow.map((written): Found => {
    const translated = translate(written, slash);
    if ('problem' in translated) return skipped('rule', written, translated.problem);
    const rule = spelt(translated.meaning);
    if (!ruleMeaning(rule)) return skipped('rule', written, 'Cairn has no rule of this form.');
    if (present.has(rule)) return { kind: 'rule', what: rule, status: 'already there' };
    const exception = asked.find((meaning) => mayOverlap(meaning, translated.meaning));
    if (exception) return skipped('rule', written, `It could allow ${exception.text}, which is to be asked about.`);
    present.add(rule);
    draft.append(['permissions', 'allow'], rule);
    return { kind: 'rule', what: rule, status: 'waiting' };
  });
}
