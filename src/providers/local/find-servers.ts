import { withDeadline } from '../../platform/timing.ts';
import type { Environment } from '../../protocol/environment.ts';
import { idsOf, listModels } from '../catalogue.ts';
import { resolveEndpoint } from '../endpoint.ts';
import { factsFrom, kindOf } from './server-facts.ts';
import { SERVER_NAMES, type ServerKind } from './small-window.ts';

const PROBE_MS = 1500;
const KINDS: ServerKind[] = ['ollama', 'llamacpp', 'lmstudio'];

/** `isSmallWindow` and `windowRemedy`, in small-window.ts, say what to make of a window. */
export interface LocalServer {
  /** Also the name of its preset. */
  kind: ServerKind;
  /** "llama.cpp" */
  title: string;
  baseUrl: string;
  /** Ollama and LM Studio give a `window` only for a model that is loaded. */
  models: Array<{ id: string; window?: number }>;
}

async function probe(kind: ServerKind, env: Environment, signal: AbortSignal): Promise<LocalServer | []> {
  const endpoint = resolveEndpoint(kind, { env, settings: {}, keys: {} });
  const listed = await listModels(endpoint, signal).catch(() => undefined);
  if (!listed || kindOf(endpoint, listed) !== kind) return [];
  const models = await Promise.all(
    idsOf(listed).map(async (id) => ({ id, window: (await factsFrom(endpoint, id, listed, signal)).window })),
  );
  return { kind, title: SERVER_NAMES[kind], baseUrl: endpoint.baseUrl, models };
}

/** The servers that answer promptly, each at the address that `env` names or else at its usual one. */
export async function findLocalServers(env: Environment, signal: AbortSignal): Promise<LocalServer[]> {
  const prompt = withDeadline(signal, PROBE_MS);
  return (await Promise.all(KINDS.map((kind) => probe(kind, env, prompt)))).flat();
}
