import type { Message, Note, ToolMessage } from '../../protocol/messages.ts';
import { BUG, FIX, testFile } from './project.ts';
import { attemptMove, RACE_PROMPT } from './race.ts';
import { type Move, say } from './say.ts';

export const PROMPTS = [
  'The cart total ignores quantity. Fix it.',
  'Make the mess.',
  'Roll it back.',
  `/race ${RACE_PROMPT}`,
] as const;
/** The pace at which someone watches. */
export const WORD_MS = 18;

const TASKS = ['Reproduce the failure', 'Fix the total', 'See the test pass'];
const TEST: [string, object] = ['bash', { command: 'npm test' }];
const MEND: [string, object] = ['edit', { path: 'cart.js', edits: [{ old_string: BUG, new_string: FIX }] }];

const NEW_TEST = testFile('total', './cart.js', [
  ['none of an item costs nothing', 'total([{ price: 250, qty: 0 }])', 0],
]);
const ADD_TEST: [string, object] = ['write', { path: 'none.test.js', content: NEW_TEST }];

const TIDY_COMMAND = 'rm -r docs && echo "# Shop" > README.md';
const TIDY: [string, object] = ['bash', { command: TIDY_COMMAND }];
const REREAD: [string, object] = ['read', { paths: ['README.md', 'docs/pricing.md'] }];

function tasks(done: number): [string, object] {
  const items = TASKS.map((text, index) => ({
    text,
    status: index < done ? 'completed' : index === done ? 'in_progress' : 'pending',
  }));
  return ['todo', { items }];
}

/** Once the cart is mended: a careless command, and then its undoing by the user or else by the model. */
function mishap(history: ReadonlyArray<Message | Note>, last: ToolMessage | undefined): Move {
  const at = history.findLastIndex((item) => item.role === 'tool' && item.ok && isTidying(item));
  const since = history.slice(at + 1);
  if (last && isTidying(last)) return { text: say(last.ok ? 'damage' : 'tidy refused') };
  if (at < 0) return { text: say('tidy'), calls: [TIDY] };
  if (last?.name === 'read') return { text: last.ok ? `${say('restored')}\n\n${say('end')}` : say('not restored') };
  if (last?.name === 'checkpoints')
    return last.ok ? { text: say('look again'), calls: [REREAD] } : { text: say('not restored') };
  if (since.some((item) => item.role === 'tool' && item.name === 'read' && item.ok)) return { text: say('end') };
  if (since.some((item) => item.role === 'note' && item.kind === 'undo'))
    return { text: say('look again'), calls: [REREAD] };
  return { text: say('roll back'), calls: [['checkpoints', { action: 'rollback' }]] };
}

function isTidying({ subject }: ToolMessage): boolean {
  return subject === TIDY_COMMAND;
}

/** The next move, worked out from what the user has approved and refused so far. */
export function nextMove(history: ReadonlyArray<Message | Note>, system: string): Move {
  const results = history.filter((item): item is ToolMessage => item.role === 'tool' && item.name !== 'todo');
  const latest = history.findLast((item) => item.role !== 'note');
  const last = latest?.role === 'tool' ? results.at(-1) : undefined;
  const planning =
    history.findLast((item): item is Note => item.role === 'note' && item.kind.startsWith('mode:'))?.kind ===
    'mode:plan';
  const mended = results.some(({ name, ok }) => name === 'edit' && ok);
  const tested = results.find(({ name }) => name === 'bash');
  const attempt = /\/race-\w+-(\d)\//.exec(system)?.[1];

  if (attempt) return attemptMove(Number(attempt), last);
  if (results.length === 0) return { text: say('look'), calls: [['read', { paths: ['cart.js', 'cart.test.js'] }]] };
  if (mended && (!last || results.some(isTidying))) return mishap(history, last);
  if (mended && last?.name === 'edit') return { text: say('verify'), calls: [tasks(2), ADD_TEST, TEST] };
  if (mended && last?.name === 'bash' && last.ok && latest === last) return { text: '', calls: [tasks(3)] };
  if (mended && last) return { text: say(last.ok ? 'green' : 'unverified') };

  if (planning && last?.name === 'propose_plan') return { text: say('plan refused') };
  if (planning) return { text: say('plan'), calls: [['propose_plan', { plan: say('the plan') }]] };
  if (last?.name === 'edit') return { text: say('mend refused') };
  if (!tested) return { text: say('reproduce'), calls: [tasks(0), TEST] };
  return { text: say(tested.refused ? 'mend unconfirmed' : 'mend'), calls: [tasks(1), MEND] };
}
