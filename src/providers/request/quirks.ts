import type { ImagePart, ReasoningPart } from '../../protocol/messages.ts';
import type { ModelRequest } from '../../protocol/model.ts';
import { WANTS_RESPONSES } from '../failures/classify.ts';
import type { Fault } from '../failures/fault.ts';
import type { ModelFacts } from '../model-facts.ts';

/**
 * What a complaint says, the quirk that avoids it, and what the refused request must have held for that to be its
 * cause. The first that changes the request is taken.
 */
const COMPLAINTS: Array<[complaint: RegExp, quirk: string, sent?: RegExp]> = [
  [WANTS_RESPONSES, 'responses-wire', /"messages":/],
  [
    /(not |un)support\w*.* responses api|responses api.* not|OperationNotSupported|operation is unsupported/i,
    'chat-wire',
    /"input":/,
  ],
  [/reasoning_content\W.*(missing|passed back|required)|missing\W+reasoning_content/i, 'fill-reasoning'],
  [/eager_input_streaming/, 'no-eager'],
  [/schema conversion|pattern must|(parse|generate) (grammar|parser)/i, 'no-patterns'],
  [
    /max_completion_tokens|(unsupported|unknown|unrecognized).*max_tokens|max_tokens.*not (supported|allowed|permitted)/i,
    'other-limit-name',
  ],
  [/stream_options|include_usage/, 'no-stream_options'],
  [/response_format|json.schema|json mode|structured output|grammar/i, 'no-format'],
  [/cache_control/, 'no-cache_control'],
  [/prompt_cache_key/, 'no-cache-key'],
  [/temperature/i, 'no-temperature'],
  [/encrypted content is not supported|"param":\s*"include/i, 'no-include'],
  [/reasoning[. ]summar/i, 'no-summary'],
  [/expected `?thinking|must start with a thinking block/i, 'skip-thinking'],
  // A model that cannot stop thinking may word that in any way, and has said nothing about the other efforts.
  [/thinking|adaptive/i, 'no-effort', /"thinking":\{"type":"disabled"/],
  [/adaptive/i, 'thinking-budget', /"thinking":\{"type":"adaptive"/],
  [/adaptive/i, 'thinking-adaptive', /"thinking":\{"type":"enabled"/],
  [/effort|output_config|thinking.*disabled|support (thinking|reasoning)|"param":\s*"reasoning"/i, 'no-effort'],
  [/thinking(\.\w+)*["']?:|(unsupported|unknown).*thinking|support thinking/i, 'no-thinking'],
  [
    /(reasoning(_content|_details)?|extra_content)\b.*(unsupported|not (supported|allowed|permitted))|(unknown|unrecognized|extra_forbidden).*reasoning/i,
    'no-replay',
  ],
  [/roles must alternate|role '?user'? after role '?tool/i, 'alternate'],
  [/roles must alternate|single tool.calls?|one tool.call|parallel tool.calls?.*not/i, 'single-call'],
  [/length of 9/, 'short-ids'],
];

/** Quirks that depend on the history rather than the model. */
const PASSING = ['skip-thinking'];

const BAD_SIGNATURE =
  /signature|encrypted[_ ]content.*(verif|decrypt|invalid)|invalid_encrypted|thinking.*cannot be modified|redacted_thinking. block|of type '?reasoning|required '?reasoning/i;
const BAD_IMAGE = /image|vision|multi-?modal/i;
const OUTPUT_LIMIT =
  /max_tokens: \d+ > (\d+)|at most (\d+) completion tokens|max_(?:\w+_)?tokens\D*(?:less than or equal to|<=|\[1,) `?(\d+)/;

/** OpenRouter reserves the price of the longest reply that a request allows. */
const AFFORDABLE = /can only afford (\d+)/;
const MIN_USEFUL_OUTPUT = 256;

function partsOf({ history }: ModelRequest): Array<ReasoningPart | ImagePart> {
  return history.flatMap((item) => {
    if (item.role === 'note') return [];
    if (item.role === 'tool') return item.images ?? [];
    return item.content.filter((part) => part.type === 'reasoning' || part.type === 'image');
  });
}

/** Reshapes one request until its provider takes it, and remembers what worked. */
export class Adaptation {
  readonly quirks: Set<string>;
  /** The longest reply that the balance pays for. It holds for this request only. */
  affordable?: number;
  readonly #request: ModelRequest;
  readonly #modelFacts: ModelFacts;
  readonly #dropped = new Set<object>();

  constructor(request: ModelRequest, modelFacts: ModelFacts) {
    this.quirks = new Set(modelFacts.quirks());
    this.#request = request;
    this.#modelFacts = modelFacts;
  }

  /** One level of effort can be refused while the others work. */
  get effort(): ModelRequest['effort'] {
    return this.quirks.has(`no-effort:${this.#request.effort}`) ? undefined : this.#request.effort;
  }

  refuses(part: ReasoningPart | ImagePart): boolean {
    if (part.type === 'reasoning' && this.quirks.has('no-replay')) return true;
    return this.#dropped.has(part) || this.#modelFacts.refused.has(part);
  }

  get droppedImages(): boolean {
    return (
      this.#dropped.size > 0 && partsOf(this.#request).some((part) => part.type === 'image' && this.#dropped.has(part))
    );
  }

  /** Shortens the reply to what the provider says can be paid for. False when it says no such thing. */
  afford({ text }: Fault): boolean {
    const tokens = Number(AFFORDABLE.exec(text)?.[1]);
    if (!(tokens >= MIN_USEFUL_OUTPUT && tokens < (this.affordable ?? Number.POSITIVE_INFINITY))) return false;
    this.affordable = tokens;
    return true;
  }

  /** Answers a complaint with a change to what `build` makes. False when there is nothing left to change. */
  async adapt(fault: Fault, build: () => Promise<object>): Promise<boolean> {
    const before = JSON.stringify(await build());
    for (const undo of this.#changes(fault.text, before)) {
      if (JSON.stringify(await build()) !== before) return true;
      undo();
    }
    return false;
  }

  /** Only once a request has succeeded is it known that the changes were the cure. */
  remember(): void {
    for (const part of this.#dropped) this.#modelFacts.refused.add(part);
    this.#modelFacts.learnQuirks([...this.quirks].filter((quirk) => !PASSING.includes(quirk)));
  }

  /** Makes each change that fits the complaint in turn, and yields the way to take it back. */
  *#changes(complaint: string, body: string): Iterable<() => void> {
    const limit = Number(OUTPUT_LIMIT.exec(complaint)?.slice(1).find(Boolean));
    if (limit && limit < (this.#modelFacts.limit('output') ?? Number.POSITIVE_INFINITY)) {
      this.#modelFacts.learnLimit('output', limit);
      // A limit that the provider stated holds whether or not it is the cure.
      yield () => {};
    }
    if (BAD_SIGNATURE.test(complaint)) yield this.#drop('reasoning');
    for (const [pattern, name, sent] of COMPLAINTS) {
      const quirk = name === 'no-effort' ? `${name}:${this.#request.effort}` : name;
      if (this.quirks.has(quirk) || !pattern.test(complaint) || sent?.test(body) === false) continue;
      this.quirks.add(quirk);
      yield () => this.quirks.delete(quirk);
    }
    if (BAD_IMAGE.test(complaint)) yield this.#drop('image');
  }

  #drop(type: 'reasoning' | 'image'): () => void {
    const parts = partsOf(this.#request).filter((part) => part.type === type && !this.refuses(part));
    for (const part of parts) this.#dropped.add(part);
    return () => {
      for (const part of parts) this.#dropped.delete(part);
    };
  }
}
