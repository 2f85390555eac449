import { createHash, timingSafeEqual } from 'node:crypto';
import type { HttpBindings } from '@hono/node-server';
import { Hono } from 'hono';
import { messageOf } from '../../protocol/errors.ts';
import type { Cairn, Profile } from '../../runtime/api/index.ts';
import { ApiError } from './api-error.ts';
import { completeChat } from './chat.ts';
import { type Exchange, unixTime } from './exchange.ts';
import { Responses } from './responses.ts';
import type { Runs } from './runs.ts';

/** Digests have one length, so comparing them gives away nothing about the token. */
function digest(text: string): Buffer {
  return createHash('sha256').update(text).digest();
}

function checkToken(header: string | undefined, token: string): void {
  const [, given = ''] = /^Bearer +(.*)$/i.exec(header ?? '') ?? [];
  if (timingSafeEqual(digest(given), digest(token))) return;
  const message = "The token is missing or wrong. Send the server's as 'Authorization: Bearer <token>'.";
  throw new ApiError(401, 'invalid_api_key', message);
}

function refuse(exchange: Exchange, { status, body }: ApiError): Response {
  if (status === 401) exchange.header('www-authenticate', 'Bearer');
  if (status === 429) exchange.header('retry-after', '1');
  // OpenAI's clients repeat a failed request by themselves, which would run its tools again.
  if (status >= 500) exchange.header('x-should-retry', 'false');
  return exchange.json(body, status);
}

export function routes(cairn: Cairn, runs: Runs, token: string): Hono<{ Bindings: HttpBindings }> {
  const responses = new Responses(cairn, runs);
  const created = unixTime();
  const model = ({ name, description }: Profile): object => ({
    id: name,
    object: 'model',
    created,
    owned_by: 'cairn',
    description,
  });
  return new Hono<{ Bindings: HttpBindings }>()
    .use((exchange, next) => {
      checkToken(exchange.req.header('authorization'), token);
      return next();
    })
    .get('/v1/models', (exchange) => exchange.json({ object: 'list', data: runs.profiles().map(model) }))
    .get('/v1/models/:id', (exchange) => exchange.json(model(runs.profile(exchange.req.param('id')))))
    .post('/v1/chat/completions', (exchange) => completeChat(exchange, runs))
    .post('/v1/responses', (exchange) => responses.create(exchange))
    .get('/v1/responses/:id', (exchange) => responses.retrieve(exchange, exchange.req.param('id')))
    .post('/v1/responses/:id/cancel', (exchange) => responses.cancel(exchange, exchange.req.param('id')))
    .notFound(({ req }) => {
      const message = `There is no ${req.method} ${req.path}. Cairn serves /v1/models, /v1/chat/completions and /v1/responses.`;
      throw new ApiError(404, 'unknown_url', message);
    })
    .onError((error, exchange) => {
      if (error instanceof ApiError) return refuse(exchange, error);
      return refuse(exchange, new ApiError(500, 'internal_error', cairn.project.mask(messageOf(error))));
    });
}
