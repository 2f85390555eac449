export const SERVER_NAMES = { ollama: 'Ollama', llamacpp: 'llama.cpp', lmstudio: 'LM Studio' } as const;
export type ServerKind = keyof typeof SERVER_NAMES;

/** Below this, the full prompt and a file or two fill the window. */
const ROOMY_TOKENS = 16_384;

const REMEDIES: Record<ServerKind, string> = {
  ollama: 'restart Ollama with OLLAMA_CONTEXT_LENGTH=32768',
  llamacpp: 'restart llama-server with --ctx-size 32768',
  lmstudio: 'load the model in LM Studio with a context length of 32768',
};

export function isSmallWindow(tokens: number): boolean {
  return tokens < ROOMY_TOKENS;
}

/** A sentence on how to get a larger window. */
export function windowRemedy(kind: ServerKind | undefined): string {
  return `If the model allows more, ${kind ? REMEDIES[kind] : 'restart its server with a larger window'}.`;
}

export const LEAN_ADVICE = 'The lean profile leaves more room for the work: --agent lean, or /agent lean.';
