import type { Decision, Gate } from '../protocol/gate.ts';
import type { Mode } from '../protocol/modes.ts';
import type { Touches } from '../protocol/tool.ts';
import type { Workspace } from '../protocol/workspace.ts';
import { type Call, judgeRead, judgeWrite } from './judge-files.ts';
import { denied, type Judgement, type Objection, refusedInPlan } from './objection.ts';
import { namedPath } from './path-pattern.ts';
import { type OwnFiles, Policy } from './policy.ts';
import { matchesUrl, matchesWildcard, parseRule, type Rule } from './rules.ts';

export interface GateOptions {
  workspace: Workspace;
  /** Read at each decision, so that a rule applies as soon as it is saved. */
  rules: () => { allow: readonly string[]; deny: ReadonlyArray<string | Rule> };
  own?: OwnFiles;
}

export function createGate({ workspace, rules, own = { folders: [], credentials: [] } }: GateOptions): Gate {
  let compiled: { key: string; policy: Policy } | undefined;

  function currentPolicy(): Policy {
    const { allow, deny } = rules();
    const key = JSON.stringify([allow, deny]);
    if (compiled?.key !== key) {
      const parsed = {
        allow: allow.map(parseRule),
        deny: deny.map((rule) => (typeof rule === 'string' ? parseRule(rule) : rule)),
      };
      compiled = { key, policy: new Policy(workspace, parsed, own) };
    }
    return compiled.policy;
  }

  return {
    decide: async (tool, touches, mode) => conclude(await judge(tool, touches, mode, currentPolicy())),
    canRead(path) {
      const policy = currentPolicy();
      return !policy.credentials.includes(namedPath(workspace, path)) && !policy.denial('read', path);
    },
  };
}

async function judge(tool: string, touches: Touches, mode: Mode, policy: Policy): Promise<Judgement> {
  const { reads = [], lists = [], writes = [], url, stored, external, kept } = touches;
  const namesTool = (rule: Rule): boolean => rule.kind === 'tool' && matchesWildcard(rule.pattern, tool);
  const rule = policy.deny.find(namesTool);
  if (rule) return { readOnly: false, objections: [denied(rule, `the ${tool} tool`)] };

  const call = { tool, mode, toolAllowed: policy.allow.some(namesTool) };
  const shell = await judgeShell(touches, call, policy);
  const objections = [
    ...shell.objections,
    ...(await Promise.all(writes.map((path) => judgeWrite(path, call, policy)))),
    ...reads.map((path) => judgeRead(path, 'contents', policy)),
    ...lists.map((path) => judgeRead(path, 'names', policy)),
    url === undefined ? undefined : judgeUrl(url, call, policy),
    kept ? judgeKept(call, policy) : undefined,
    stored ? judgeStored(call) : undefined,
    external && judgeExternal(external.readOnly, call),
  ];
  return {
    readOnly: shell.readOnly && writes.length === 0 && !stored && !kept && (external?.readOnly ?? true),
    objections: objections.filter((objection) => objection !== undefined),
  };
}

async function judgeShell({ command, cwd, typed }: Touches, call: Call, policy: Policy): Promise<Judgement> {
  if (command === undefined) return { readOnly: true, objections: [] };
  return typed !== undefined
    ? (await import('./shell/judge-input.ts')).judgeInput({ line: command, added: typed }, call, policy, cwd)
    : (await import('./shell/judge-command.ts')).judgeCommand(command, call, policy, cwd);
}

/** No rule answers this: one for a command was not written with its outliving Cairn in mind. */
function judgeKept({ mode }: Call, { workspace }: Policy): Objection | undefined {
  if (workspace.sandboxed())
    return { verdict: 'refuse', reason: 'The sandbox ends with Cairn, so no job can be kept. Use background alone.' };
  if (mode === 'plan') return refusedInPlan('A kept job would run on after Cairn exits.');
  if (mode === 'auto') return undefined;
  const reason = 'It is kept running after Cairn exits, until `cairn jobs stop` ends it.';
  return { verdict: 'ask', title: 'Run this command, and keep it running?', reason, rules: [] };
}

/** Any refusal wins. Of several questions the gravest is put: one that no rule may answer. */
function conclude({ readOnly, objections }: Judgement): Decision {
  const refusal = objections.find((objection) => objection.verdict === 'refuse');
  if (refusal) return refusal;
  const asks = objections.filter((objection) => objection.verdict === 'ask');
  const onlyOnce = asks.find((ask) => ask.rules.length === 0);
  if (onlyOnce) return { ...onlyOnce, readOnly };
  if (!asks[0]) return { verdict: 'run', readOnly };
  return { ...asks[0], readOnly, rules: [...new Set(asks.flatMap((ask) => ask.rules))] };
}

function judgeUrl(address: string, call: Call, policy: Policy): Objection | undefined {
  if (!URL.canParse(address)) return { verdict: 'refuse', reason: `${address} is not a valid address.` };
  const url = new URL(address);
  const rule = policy.deny.find((candidate) => matchesUrl(candidate, url));
  if (rule) return denied(rule, `fetching from ${url.host}`);
  const allowed = call.toolAllowed || policy.allow.some((candidate) => matchesUrl(candidate, url));
  const host = url.hostname.replace(/\.$/, '');
  const rules = /^([\w-]+(\.[\w-]+)*|\[.+\])$/.test(host) ? [`fetch(${host})`] : [];
  return askToReachOut(call.mode, allowed, { title: 'Fetch this page?', reason: `This contacts ${url.host}.`, rules });
}

function judgeExternal(readOnly: boolean, { tool, mode, toolAllowed }: Call): Objection | undefined {
  if (mode === 'plan' && !readOnly) return refusedInPlan(`${tool} is not marked as read-only.`);
  const reason = `This tool comes from an MCP server, ${readOnly ? 'which says that it only reads' : 'and may make changes'}.`;
  return askToReachOut(mode, toolAllowed, { title: 'Use this tool?', reason, rules: [tool] });
}

/** Plan mode beats allow rules, so there it asks every time and offers none. */
function askToReachOut(
  mode: Mode,
  allowed: boolean,
  question: { title: string; reason: string; rules: string[] },
): Objection | undefined {
  if (mode === 'plan') return { verdict: 'ask', ...question, rules: [] };
  return mode === 'auto' || allowed ? undefined : { verdict: 'ask', ...question };
}

function judgeStored({ tool, mode, toolAllowed }: Call): Objection | undefined {
  if (mode === 'plan') return refusedInPlan('This would change memory or the undo history.');
  if (mode !== 'manual' || toolAllowed) return undefined;
  const reason = 'Manual mode asks before memory or the undo history is changed.';
  return { verdict: 'ask', title: 'Make this change?', reason, rules: [tool] };
}
