import * as z from 'zod';
import { CairnError } from '../protocol/errors.ts';
import { type Endpoint, urlOf } from './endpoint.ts';
import { describe, requireKey } from './failures/explain.ts';
import { Fault } from './failures/fault.ts';
import { callJson } from './request/api.ts';

const MAX_DIMENSIONS = 16_384;
/** A text this short fits any window in common use, so a refusal of it has another cause. */
const MIN_LENGTH = 120;
/** How servers say that a text, or a batch, is too long. llama.cpp answers 500. */
const TOO_LONG =
  /too (long|large|many)|context (length|size)|max(imum)?[ _]\w*[ _]?(tokens|length)|batch size|less than/i;

const reply = z.object({
  data: z.array(z.object({ index: z.number().nullish(), embedding: z.array(z.number()).min(1).max(MAX_DIMENSIONS) })),
});

async function request(endpoint: Endpoint, model: string, input: string[], signal: AbortSignal): Promise<number[][]> {
  const body = await callJson(endpoint, urlOf(endpoint, '/embeddings'), signal, { model, input });
  const data = reply.safeParse(body).data?.data ?? [];
  const vectors = data.toSorted((a, b) => (a.index ?? 0) - (b.index ?? 0)).map(({ embedding }) => embedding);
  if (vectors.length === input.length && vectors.every(({ length }) => length === vectors[0]?.length)) return vectors;
  throw new Fault('something other than one vector for each text', { kind: 'foreign' });
}

/** What is too long goes again one text at a time, and then halved until it fits, so that no text holds up the rest for good. */
async function fitting(endpoint: Endpoint, model: string, texts: string[], signal: AbortSignal): Promise<number[][]> {
  try {
    return await request(endpoint, model, texts, signal);
  } catch (error) {
    if (!(error instanceof Fault) || error.facts.status === 429) throw error;
    if (error.facts.status !== 413 && !TOO_LONG.test(error.text)) throw error;
    const [first = ''] = texts;
    if (texts.length === 1 && first.length <= MIN_LENGTH) throw error;
    if (texts.length === 1) return fitting(endpoint, model, [first.slice(0, first.length / 2).toWellFormed()], signal);
    const vectors: number[][] = [];
    for (const text of texts) vectors.push(...(await fitting(endpoint, model, [text], signal)));
    return vectors;
  }
}

/** One vector for each text, from an OpenAI-compatible `/embeddings`. */
export async function embed(
  endpoint: Endpoint,
  model: string,
  texts: string[],
  signal: AbortSignal,
): Promise<number[][]> {
  requireKey(endpoint);
  try {
    return await fitting(endpoint, model, texts, signal);
  } catch (error) {
    if (!signal.aborted && !(error instanceof Fault)) throw error;
    const what =
      error instanceof Fault && !signal.aborted ? describe(error, endpoint) : `${endpoint.name} took too long`;
    throw new CairnError(`${what}. Check the "embeddings" setting, and that ${model} makes embeddings.`);
  }
}
