import type { IncomingMessage } from 'node:http';
import type * as z from 'zod';
import { toDotPath } from 'zod/v4/core';
import { messageOf } from '../../protocol/errors.ts';
import { ApiError } from './api-error.ts';

const MAX_BODY_MB = 20;

function checkSize(bytes: number): void {
  if (bytes <= MAX_BODY_MB * 1024 * 1024) return;
  throw new ApiError(413, 'request_too_large', `The request is over the limit of ${MAX_BODY_MB} MB. Send less.`);
}

/** Clients write `null` for a field that they leave unset. */
function withoutNulls(_key: string, value: unknown): unknown {
  return value ?? undefined;
}

/** Stops reading as soon as the declared or the real size passes the limit. */
export async function readJson(incoming: IncomingMessage): Promise<unknown> {
  checkSize(Number(incoming.headers['content-length'] ?? 0));
  const chunks: Buffer[] = [];
  let bytes = 0;
  // The socket has to outlive a refusal, or the client would never see it.
  for await (const chunk of incoming.iterator({ destroyOnReturn: false })) {
    bytes += chunk.length;
    checkSize(bytes);
    chunks.push(chunk);
  }
  try {
    return JSON.parse(new TextDecoder('utf-8', { fatal: true }).decode(Buffer.concat(chunks)), withoutNulls);
  } catch (error) {
    throw new ApiError(400, 'invalid_json', `The body is not JSON in UTF-8: ${messageOf(error)}.`);
  }
}

/** Throws a 400 that names the first field at fault. */
export async function parseRequest<Schema extends z.ZodType>(schema: Schema, json: unknown): Promise<z.output<Schema>> {
  const result = await schema.safeParseAsync(json, { reportInput: true });
  if (result.success) return result.data;
  const [issue] = result.error.issues;
  if (issue?.code === 'unrecognized_keys') {
    const param = toDotPath([...issue.path, ...issue.keys.slice(0, 1)]);
    throw new ApiError(400, 'unsupported_parameter', `Cairn does not support '${param}'. Leave it out.`, param);
  }
  if (!issue?.path.length) throw new ApiError(400, 'invalid_type', 'The body must be a JSON object.');
  const param = toDotPath(issue.path);
  if (issue.code === 'invalid_type' && issue.input === undefined)
    throw new ApiError(400, 'missing_required_parameter', `'${param}' is required.`, param);
  const code = (issue.code === 'custom' && issue.params?.code) || 'invalid_value';
  throw new ApiError(400, code, `'${param}': ${issue.message}`, param);
}
