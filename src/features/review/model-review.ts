import { maskSecrets } from '../../config/secret-patterns.ts';
import type { FileDiff, Hunk } from '../../protocol/display.ts';
import { CairnError } from '../../protocol/errors.ts';
import { textOf, usageEvent, userMessage } from '../../protocol/messages.ts';
import type { Model } from '../../protocol/model.ts';
import type { Turn } from '../../protocol/turn.ts';
import { someOf } from '../../protocol/wording.ts';
import reviewPrompt from './prompts/review.md';

/** About half of the window, at three bytes a token. The rest is for the prompt and the reply. */
const BYTES_PER_WINDOW_TOKEN = 1.5;
const MAX_BYTES = 400_000;
/** Less of a file than this tells a reviewer nothing. */
const MIN_SHARE = 400;
const NAMES_SHOWN = 5;

export interface ReviewParts {
  files: FileDiff[];
  model: Model;
  canRead(path: string): boolean;
}

/** The model's review of a diff, in Markdown, from one request that holds nothing else. */
export async function reviewDiff({ files, model, canRead }: ReviewParts, turn: Turn): Promise<string> {
  const visible = files.filter(({ path, from = path }) => canRead(path) && canRead(from));
  if (visible.length === 0) throw new CairnError('Deny rules hide every changed file, so there is nothing to review.');
  const patches = visible.map((file) => ({ path: file.path, text: maskSecrets(patchOf(file)) }));
  const { text, cut } = fit(patches, Math.min(MAX_BYTES, (await model.contextWindow()) * BYTES_PER_WINDOW_TOKEN));

  const request = { system: reviewPrompt, tools: [], history: [userMessage(text)] };
  const reply = await model.stream(request, turn.signal, (event) => {
    if (event.type === 'notice') turn.emit(event);
  });
  // As for a sub-agent, the tokens count toward the session's cost and not toward its window.
  turn.emit({ ...usageEvent(reply), parentCallId: 'review' });
  const review = textOf(reply).trim();
  if (!review) throw new CairnError('The model sent an empty review. Try again, or choose another with /model.');

  const hidden = files.filter((file) => !visible.includes(file)).map((file) => file.path);
  return [
    review,
    reply.stop === 'length' ? "The review was cut off at the model's output limit." : [],
    listing("Too large for the model's window, so not reviewed in full", cut),
    listing('Hidden by a deny rule, so not reviewed', hidden),
  ]
    .flat()
    .join('\n\n');
}

function patchOf(file: FileDiff): string {
  const { path, from, status, note } = file;
  const details = [status, from ? `from ${from}` : [], note ?? []].flat().join(', ');
  return [`=== ${path} (${details})`, ...file.hunks.flatMap(numberedLines)].join('\n');
}

/** A model that has to count lines from a hunk's header names the wrong one. */
function numberedLines({ newStart, lines }: Hunk): string[] {
  let next = newStart;
  return ['@@', ...lines.map((line) => (line.startsWith('-') ? line : `${next++} ${line}`))];
}

/** Small patches stay whole and large ones share what is left, so that one lockfile cannot crowd out the code. */
function fit(patches: Array<{ path: string; text: string }>, budget: number): { text: string; cut: string[] } {
  const bySize = patches.map(({ path, text }) => ({ path, bytes: Buffer.from(text) }));
  bySize.sort((a, b) => a.bytes.length - b.bytes.length);
  const kept: string[] = [];
  const cut: string[] = [];
  let room = budget;
  for (const [index, { path, bytes }] of bySize.entries()) {
    const share = Math.floor(Math.min(bytes.length, Math.max(MIN_SHARE, room / (bySize.length - index))));
    const fits = share <= room;
    if (!fits || share < bytes.length) cut.push(path);
    if (!fits) continue;
    kept.push(bytes.toString('utf8', 0, share) + (share < bytes.length ? '\n[The rest is cut.]' : ''));
    room -= share;
  }
  const missing = patches.length - kept.length;
  return { text: [...kept, ...(missing ? [`[Files left out: ${missing}.]`] : [])].join('\n\n'), cut };
}

function listing(label: string, paths: string[]): string[] {
  const names = paths.map((path) => `\`${path}\``);
  return names.length ? [`${label}: ${someOf(names, { most: NAMES_SHOWN })}.`] : [];
}
