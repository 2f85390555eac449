import type { Call } from '../judge-files.ts';
import { type Judgement, type Objection, refusedInPlan } from '../objection.ts';
import type { Policy } from '../policy.ts';
import { readCommandLine } from './command-line.ts';
import { findDenial, findLineDenial, withInnerCommands } from './denials.ts';

/** Tab, the arrows and the like make a line that only the program knows. */
const EDITING_KEY = /[\x00-\x09\x0b-\x1f]/;
/** Without these, text that is not valid shell, such as `print(6*7)`, cannot name a command in disguise. */
const DISGUISE = /[$`|\\]|\/\S*[*?[]/;
const PUNCTUATION = /[;&(){}\n]|\b(?:if|then|elif|else|while|until|do)\b/;

/** The program may have taken the start of the line already, as a single key, so what is `added` counts alone too. */
export interface Typed {
  line: string;
  added: string;
}

/** A shell may run one line although the next is nonsense, or finish a line later, so each piece is tried too. */
async function searchDenials(
  { line: text, added }: Typed,
  policy: Policy,
  cwd: string,
): Promise<{ denial?: Objection; unclear: boolean }> {
  const [home, folder] = [policy.workspace.resolve('~/'), policy.workspace.resolve(cwd)];
  const read = (source: string): ReturnType<typeof readCommandLine> =>
    withInnerCommands(readCommandLine(source, folder, home), home);
  const whole = read(text);
  const pieces = whole.unclear === 'commands' ? text.split(PUNCTUATION).map(read) : [];
  let denial = findLineDenial(text, policy);
  for (const line of [whole, read(added), ...pieces]) denial ??= await findDenial(line, policy);
  return { denial, unclear: EDITING_KEY.test(text) || (pieces.length > 0 && DISGUISE.test(text)) };
}

async function objectionTo(typed: Typed, call: Call, policy: Policy, cwd: string): Promise<Objection | undefined> {
  const { tool, mode, toolAllowed } = call;
  const { denial, unclear = false } = policy.deny.length > 0 ? await searchDenials(typed, policy, cwd) : {};
  if (denial) return denial;
  if (mode === 'plan') return refusedInPlan('Typing into a program could change anything.');
  if (toolAllowed) return undefined;
  const runsUnasked = mode === 'auto' || (mode === 'edits' && policy.workspace.sandboxed());
  if (runsUnasked && !(unclear && policy.deny.some((rule) => rule.kind === 'bash'))) return undefined;
  const reason = runsUnasked
    ? 'Cairn cannot tell whether a deny rule covers this.'
    : 'The program may do anything with it.';
  return { verdict: 'ask', title: 'Type this?', reason, rules: [tool] };
}

/** Input is never a known read, and no `bash(…)` rule allows it: `cat` typed into `ssh` is no local read. */
export async function judgeInput(typed: Typed, call: Call, policy: Policy, cwd = '.'): Promise<Judgement> {
  const objection = await objectionTo(typed, call, policy, cwd);
  return { readOnly: false, objections: objection ? [objection] : [] };
}
