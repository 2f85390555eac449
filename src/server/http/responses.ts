import * as z from 'zod';
import { isObject } from '../../protocol/json.ts';
import type { Cairn, Session } from '../../runtime/api/index.ts';
import { ApiError } from './api-error.ts';
import { parseRequest, readJson } from './body.ts';
import { dialogue } from './dialogue.ts';
import { type Exchange, onDisconnect, sendEvents, unixTime } from './exchange.ts';
import { effort, sharedFields, textFormat, tokenLimit, unsupported, verbosity } from './fields.ts';
import { type Heading, type Playback, responseEvents, responseObject } from './response-object.ts';
import { findRecord, newResponseId, type ResponseRecord, saveRecord } from './response-records.ts';
import type { Ending, Run } from './run.ts';
import type { Runs } from './runs.ts';

const createRequest = z.strictObject({
  ...sharedFields,
  input: z.preprocess((input) => (typeof input === 'string' ? [{ role: 'user', content: input }] : input), dialogue),
  instructions: z.string().optional(),
  previous_response_id: z.string().optional(),
  store: z.boolean().optional(),
  background: z.boolean().default(false),
  max_output_tokens: tokenLimit,
  reasoning: z.strictObject({ effort, summary: unsupported('Cairn sends no reasoning.', 'auto') }).optional(),
  stream_options: z.object({}).optional(),
  text: z.strictObject({ format: textFormat, verbosity }).optional(),
  include: unsupported('Cairn has nothing more to include.', [], ['reasoning.encrypted_content']),
  truncation: z.enum(['auto', 'disabled']).optional(),
});

const itemReference = z.strictObject({ type: z.literal('item_reference').optional(), id: z.string() });

const retrieveQuery = z.object({
  stream: z.stringbool().default(false),
  starting_after: z.coerce.number().int().optional(),
});

type CreateRequest = z.infer<typeof createRequest>;

function headingOf(id: string, request: CreateRequest, store: boolean): Heading {
  const { model, metadata, background } = request;
  const { instructions = null, previous_response_id = null, temperature = null, max_output_tokens = null } = request;
  const given = { model, instructions, previous_response_id, temperature, max_output_tokens, metadata, background };
  return { id, created_at: unixTime(), ...given, store };
}

function endingOf({ result }: ResponseRecord): Ending {
  if (result) return { ...result, text: result.pieces.join('') };
  const error = 'The server that was running this response stopped before it ended.';
  return { status: 'failed', error, text: '', usage: { input: 0, output: 0, cached: 0 } };
}

/** The routes under `/v1/responses`. A stored response is one turn of an ordinary session. */
export class Responses {
  private readonly cairn: Cairn;
  private readonly runs: Runs;
  private readonly running = new Map<string, { record: ResponseRecord; run: Run }>();

  constructor(cairn: Cairn, runs: Runs) {
    this.cairn = cairn;
    this.runs = runs;
  }

  async create(exchange: Exchange): Promise<Response> {
    this.runs.checkRoom();
    const request = await parseRequest(createRequest, this.withReferredItems(await readJson(exchange.env.incoming)));
    const { model, input, instructions, temperature, previous_response_id: previousId } = request;
    const save = this.willStore(request);
    const previous = previousId === undefined ? undefined : this.find(previousId, 'previous_response_id').record;
    const system = [...(previous?.system ?? []), ...input.system];
    const session = this.runs.open({
      ...{ model, save, temperature, effort: request.reasoning?.effort },
      system: instructions ? [instructions, ...system] : system,
      from: previous && { sessionId: previous.sessionId, end: previous.result?.end },
    });
    const heading = headingOf(newResponseId(session), request, save);
    const run = this.start(session, request, { heading, sessionId: session.id, system });
    if (!request.background) onDisconnect(exchange, () => run.cancel());
    if (request.stream) return sendEvents(exchange, responseEvents(heading, run));
    if (request.background) return exchange.json(responseObject(heading));
    const ending = await run.ended;
    if (ending.status === 'failed') throw new ApiError(502, 'turn_failed', ending.error ?? 'The turn failed.');
    return exchange.json(responseObject(heading, ending));
  }

  async retrieve(exchange: Exchange, id: string): Promise<Response> {
    const { stream, starting_after } = await parseRequest(retrieveQuery, exchange.req.query());
    const { record, run } = this.find(id);
    const ending = endingOf(record);
    if (!stream) return exchange.json(responseObject(record.heading, run ? undefined : ending));
    const playback: Playback = run ?? { text: () => record.result?.pieces ?? [], ended: Promise.resolve(ending) };
    return sendEvents(exchange, responseEvents(record.heading, playback, starting_after));
  }

  async cancel(exchange: Exchange, id: string): Promise<Response> {
    const { record, run } = this.find(id);
    run?.cancel();
    const ending = run ? await run.ended : endingOf(record);
    if (run || ending.status === 'cancelled') return exchange.json(responseObject(record.heading, ending));
    throw new ApiError(
      400,
      'response_ended',
      `Response ${id} has already ended as ${ending.status}, so it cannot be cancelled.`,
    );
  }

  /** Puts the answer that an `item_reference` names in its place. Answers are the only items that have ids. */
  private withReferredItems(body: unknown): unknown {
    if (!isObject(body) || !Array.isArray(body.input)) return body;
    const input = body.input.map((item: unknown, index) => {
      const id = itemReference.safeParse(item).data?.id;
      if (id === undefined) return item;
      const result = id.startsWith('msg_') && findRecord(this.cairn, id.replace('msg_', 'resp_'))?.result;
      if (result) return { role: 'assistant', content: result.pieces.join('') };
      const message = `No stored, finished answer of this project has the id '${id}'. Send its text instead.`;
      throw new ApiError(404, 'item_not_found', message, `input[${index}].id`);
    });
    return { ...body, input };
  }

  private willStore({ store, background }: CreateRequest): boolean {
    const { canStore } = this.runs;
    if (store && !canStore)
      throw new ApiError(
        400,
        'unsupported_parameter',
        "'store': This server saves no sessions. Leave it out.",
        'store',
      );
    if (background && !(store ?? canStore))
      throw new ApiError(400, 'invalid_value', "'background': It needs a stored response.", 'background');
    return store ?? canStore;
  }

  private start(session: Session, request: CreateRequest, record: ResponseRecord): Run {
    saveRecord(session, record);
    const run = this.runs.start(session, request.input, {
      stream: request.stream,
      maxTokens: request.max_output_tokens,
      onEnd: ({ status, error, usage }, pieces) =>
        saveRecord(session, { ...record, result: { status, error, usage, pieces, end: session.stored.end } }),
    });
    const { id, store } = record.heading;
    if (store) this.running.set(id, { record, run });
    void run.ended.then(() => this.running.delete(id));
    return run;
  }

  private find(id: string, param?: string): { record: ResponseRecord; run?: Run } {
    const live = this.running.get(id);
    if (live) return live;
    const record = findRecord(this.cairn, id);
    if (record) return { record };
    const code = param ? 'previous_response_not_found' : 'response_not_found';
    throw new ApiError(404, code, `No stored response of this project has the id '${id}'.`, param);
  }
}
