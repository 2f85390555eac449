import type { AssistantMessage, Message, Note } from '../../protocol/messages.ts';
import { ModelError, type ModelRequest } from '../../protocol/model.ts';
import type { ServerFacts } from './server-facts.ts';
import { isSmallWindow, LEAN_ADVICE, windowRemedy } from './small-window.ts';

/** Ollama's usual window, which is too small for any profile. */
const CRAMPED_TOKENS = 4096;
/** Ollama's smallest window. A prompt below it was not cut. */
const SMALLEST_WINDOW = 2048;
/** Code and prose average about 4 characters a token. JSON schemas are denser.
 * Few texts reach `sparse`, and hardly any `most`. */
const CHARS_PER_TOKEN = { schemas: 3.3, usual: 4, sparse: 4.5, most: 7 };
/** A prompt and tools above this are not those of the lean profile. */
const LEAN_TOKENS = 1200;

const size = (tokens: number): string => Math.round(tokens).toLocaleString('en-US');

/** Reasoning is left out, as a model's template may drop it. */
function charactersOf(item: Message | Note): number {
  if (item.role === 'tool' || item.role === 'note') return item.text.length;
  const texts = item.content.map((part) =>
    part.type === 'text' ? part.text : part.type === 'call' ? part.arguments : '',
  );
  return texts.join('').length;
}

function fixedCharacters({ system, tools }: ModelRequest): number {
  return system.length + JSON.stringify(tools).length;
}

function allCharacters(request: ModelRequest): number {
  return request.history.reduce((sum, item) => sum + charactersOf(item), fixedCharacters(request));
}

function advice(request: ModelRequest, { kind, atMost }: ServerFacts): string {
  const heavy = fixedCharacters(request) / CHARS_PER_TOKEN.schemas > LEAN_TOKENS;
  return [atMost ? [] : windowRemedy(kind), heavy ? LEAN_ADVICE : []].flat().join(' ');
}

/** What to say about a local model's window before its first reply, if it leaves little room. */
export function smallWindowWarning(model: string, request: ModelRequest, facts: ServerFacts): string | undefined {
  const { window } = facts;
  if (!window || !isSmallWindow(window) || request.tools.length === 0) return undefined;
  const fixed = fixedCharacters(request) / CHARS_PER_TOKEN.schemas;
  if (window > CRAMPED_TOKENS && fixed <= LEAN_TOKENS) return undefined;
  const taken = size(Math.ceil(fixed / 100) * 100);
  return `${model} has a window of ${size(window)} tokens, of which the prompt and tools take about ${taken}. ${advice(request, facts)}`;
}

/** Ollama drops the start of a prompt that passes its window, without a word. So it is given the refusal that it lacks. */
export function refuseOverflow(model: string, request: ModelRequest, facts: ServerFacts): void {
  const { kind, window } = facts;
  if (kind !== 'ollama' || !window) return;
  const characters = allCharacters(request);
  if (characters / CHARS_PER_TOKEN.sparse <= window) return;
  throw new ModelError(
    'overflow',
    `The conversation takes about ${size(characters / CHARS_PER_TOKEN.usual)} tokens, and ${model} has a window of ${size(window)}, so Ollama would cut it`,
    advice(request, facts),
  );
}

/** A cut that could not be foreseen shows only in the count: it fills the window, or is far too low for the text. */
export function truncationWarning(
  request: ModelRequest,
  { usage }: AssistantMessage,
  facts: ServerFacts,
): string | undefined {
  if (facts.kind !== 'ollama' || !usage?.input) return undefined;
  const characters = allCharacters(request);
  const tooFew =
    characters >= SMALLEST_WINDOW * CHARS_PER_TOKEN.usual && characters > usage.input * CHARS_PER_TOKEN.most;
  const full = facts.window !== undefined && usage.input + usage.output >= facts.window;
  return tooFew || full
    ? `Ollama is truncating the conversation to fit its window. ${advice(request, facts)}`
    : undefined;
}
