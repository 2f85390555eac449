import * as z from 'zod';
import { homeOf } from '../../config/paths.ts';
import { escapePattern } from '../../permissions/path-pattern.ts';
import { checkRule, parseRule, type Rule } from '../../permissions/rules.ts';
import { isWithin } from '../../platform/fs/paths.ts';
import type { SavedRule } from '../../store/project-data.ts';
import type { StoredSession } from '../../store/stored-session.ts';
import type { LiveProject } from '../project/project.ts';

export interface ListedRule extends SavedRule {
  source: 'settings' | 'project' | 'session' | 'flag' | 'claude';
  /** The settings file of Claude Code's that holds it. */
  file?: string;
}

type RuleSources = Pick<LiveProject, 'settings' | 'savedRules' | 'claudeDenials' | 'cwd' | 'root' | 'env' | 'paths'>;

const ruleList = z.array(z.string());

/** Every permission rule that holds for one session, wherever it came from. */
export class SessionRules {
  private readonly project: RuleSources;
  private readonly session: StoredSession;
  private readonly flags: string[];

  constructor(project: RuleSources, session: StoredSession, flags: string[]) {
    for (const rule of flags) checkRule(rule);
    this.project = project;
    this.session = session;
    this.flags = flags;
  }

  list(): ListedRule[] {
    const { allow = [], deny = [] } = this.project.settings.permissions ?? {};
    const from = (
      source: ListedRule['source'],
      rules: string[],
      effect: ListedRule['effect'] = 'allow',
    ): ListedRule[] => rules.map((rule) => ({ rule, effect, source }));
    return [
      ...from('settings', deny, 'deny'),
      ...this.project.claudeDenials.map(
        ({ written, file }): ListedRule => ({ rule: written, effect: 'deny', source: 'claude', file }),
      ),
      ...from('settings', allow),
      ...this.project.savedRules.list().map((saved): ListedRule => ({ ...saved, source: 'project' })),
      ...from('session', this.sessionRules()),
      ...from('flag', this.flags),
    ];
  }

  /** For work in `root`. If that is a copy of the project, a deny rule that names the project holds in the copy too. */
  current(root: string = this.project.cwd): { allow: string[]; deny: Array<string | Rule> } {
    const rules: Record<'allow' | 'deny', string[]> = { allow: [], deny: [] };
    for (const { rule, effect, source } of this.list()) if (source !== 'claude') rules[effect].push(rule);
    const deny = [...rules.deny, ...this.project.claudeDenials.flatMap((denial) => denial.rules)];
    const isCopy = !isWithin(this.project.root, root) || root.startsWith(`${this.project.paths.worktrees}/`);
    return { allow: rules.allow, deny: isCopy ? [...deny, ...deny.flatMap((rule) => this.inCopy(rule, root))] : deny };
  }

  deny(rule: string): void {
    checkRule(rule);
    this.project.savedRules.add({ rule, effect: 'deny' });
  }

  /** A rule that cannot be saved for the project still holds for the session. */
  remember(rules: string[], scope: 'session' | 'project'): void {
    for (const rule of rules) checkRule(rule);
    try {
      if (scope === 'project') for (const rule of rules) this.project.savedRules.add({ rule, effect: 'allow' });
      else this.keepForSession(rules);
    } catch {
      this.keepForSession(rules);
    }
  }

  /** Returns whether the rule was a remembered one. */
  forget(rule: string): boolean {
    const kept = this.sessionRules();
    this.session.set(
      'rules',
      kept.filter((other) => other !== rule),
    );
    return this.project.savedRules.remove(rule) || kept.includes(rule);
  }

  private inCopy(given: string | Rule, root: string): Rule[] {
    const { cwd, root: top, env } = this.project;
    const rule = typeof given === 'string' ? parseRule(given) : given;
    if (rule.kind !== 'read' && rule.kind !== 'edit') return [];
    const below = cwd.slice(top.length);
    const [from, to] = root.endsWith(below) ? [top, root.slice(0, root.length - below.length)] : [cwd, root];
    const moved = (pattern: string): string => {
      const absolute = pattern.replace(/^~(?=\/)/, () => escapePattern(homeOf(env)));
      const start = [escapePattern(from), from].find((folder) => isWithin(folder, absolute));
      return start ? escapePattern(to) + absolute.slice(start.length) : pattern;
    };
    return moved(rule.pattern) === rule.pattern
      ? []
      : [{ ...rule, pattern: moved(rule.pattern), except: rule.except?.map(moved) }];
  }

  private keepForSession(rules: string[]): void {
    this.session.set('rules', [...new Set([...this.sessionRules(), ...rules])]);
  }

  private sessionRules(): string[] {
    return this.session.get('rules', ruleList) ?? [];
  }
}
