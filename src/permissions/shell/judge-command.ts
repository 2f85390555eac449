import type { Call } from '../judge-files.ts';
import { type Judgement, type Objection, refusedInPlan } from '../objection.ts';
import { resolvedPath } from '../path-pattern.ts';
import type { Policy } from '../policy.ts';
import { coversWholeLine, matchesCommand, type Rule } from '../rules.ts';
import { ruleForCommand, ruleForLine } from './always.ts';
import { type CommandLine, type Redirection, readCommandLine, type SimpleCommand } from './command-line.ts';
import { findDenial, findLineDenial, withInnerCommands } from './denials.ts';
import { locate } from './locate.ts';
import { whyNotPlainRead } from './plain-read.ts';

/** A part of a command line that is not a plain read. */
interface Concern {
  reason: string;
  allowed: boolean;
  /** The rule that would allow this part. Without one, only the exact line can be allowed. */
  rule?: string;
}

const UNCLEAR: Concern = { reason: 'This command is too complex for Cairn to tell what it will do.', allowed: false };

export async function judgeCommand(
  source: string,
  { mode, toolAllowed }: Call,
  policy: Policy,
  cwd = '.',
): Promise<Judgement> {
  const home = policy.workspace.resolve('~/');
  const folder = policy.workspace.resolve(cwd);
  const line = readCommandLine(source, folder, home);
  const objecting = (objection?: Objection): Judgement => ({
    readOnly: false,
    objections: objection ? [objection] : [],
  });

  const searched = policy.deny.length > 0 ? withInnerCommands(line, home) : undefined;
  const denial = searched && (findLineDenial(source, policy) ?? (await findDenial(searched, policy)));
  if (denial) return objecting(denial);

  // A rule for a command was written with the workspace in mind.
  const away = policy.workspace.contains(folder) || policy.allows('read', folder) ? [] : [awayConcern(folder)];
  const concerns = [...away, ...(await concernsOf(line, policy))];
  if (!concerns[0]) return { readOnly: true, objections: [] };
  if (mode === 'plan') return objecting(refusedInPlan(concerns[0].reason));
  const vouches = (rule: Rule): boolean => coversWholeLine(rule, source) && (!away[0] || rule.pattern === '*');
  if (toolAllowed || policy.allow.some(vouches)) return objecting();
  const runsUnasked = mode === 'auto' || (mode === 'edits' && policy.workspace.sandboxed());
  if (!runsUnasked) return objecting(question(away[0] ? undefined : source, concerns));
  const mayHideDenied = searched?.unclear === 'commands' && policy.deny.some((rule) => rule.kind === 'bash');
  return objecting(mayHideDenied ? question(source, [UNCLEAR]) : undefined);
}

function awayConcern(folder: string): Concern {
  return { reason: `This runs in ${folder}, which is outside the workspace.`, allowed: false };
}

/** `source` is absent when no rule for the whole line would allow it. */
function question(source: string | undefined, concerns: Concern[]): Objection | undefined {
  const open = concerns.filter((concern) => !concern.allowed);
  if (!open[0]) return undefined;
  const rules = open.every((concern) => concern.rule)
    ? open.map((concern) => concern.rule)
    : [source ? ruleForLine(source) : undefined];
  return {
    verdict: 'ask',
    title: 'Run this command?',
    reason: open[0].reason,
    rules: rules.filter((rule) => rule !== undefined),
  };
}

async function concernsOf({ commands, redirections, unclear }: CommandLine, policy: Policy): Promise<Concern[]> {
  const concerns = [
    unclear && UNCLEAR,
    ...(await Promise.all(commands.map((command) => commandConcern(command, policy)))),
    ...redirections.map((redirection) => redirectionConcern(redirection, policy)),
  ];
  return concerns.filter((concern) => concern !== undefined);
}

async function commandConcern(command: SimpleCommand, policy: Policy): Promise<Concern | undefined> {
  const reason = await whyNotPlainRead(command, policy);
  if (!reason) return undefined;
  const words = [...command.assignments, ...command.words];
  const unquoted = words.map((word) => word.replace(/^(["'])([\w./:@=-]+)\1$/, '$2'));
  const allowed = policy.allow.some((rule) => [words, unquoted].some((parts) => matchesCommand(rule, parts.join(' '))));
  return { reason, allowed, rule: ruleForCommand(command) };
}

function redirectionConcern({ access, folder, path }: Redirection, policy: Policy): Concern | undefined {
  if (path === undefined) return { reason: 'Cairn cannot tell in advance which file this uses.', allowed: false };
  const { workspace } = policy;
  const file = locate(workspace, folder, path);
  if (access === 'edit') {
    const allowed = policy.allows('edit', file) && !policy.protection(file);
    return { reason: `This writes to ${workspace.relative(file)}.`, allowed };
  }
  if (workspace.contains(file) || policy.allows('read', file)) return undefined;
  return { reason: `This reads ${resolvedPath(workspace, file)}, which is outside the workspace.`, allowed: false };
}
