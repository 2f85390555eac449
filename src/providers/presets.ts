import type { Environment } from '../protocol/environment.ts';
import type { Wire } from '../protocol/messages.ts';

export interface Preset {
  wire: Wire;
  /** Empty where each customer has an address of their own. `{region}` is the AWS region. */
  baseUrl: string;
  /** The first that is set holds the key. */
  keyEnvs: string[];
  keyOptional?: boolean;
  baseUrlEnv?: string;
  /** Completes an address from `baseUrlEnv` that has no path. */
  basePath?: string;
  modelEnv?: string;
  /** It is the default only when no other provider can be, so that a key kept for another program changes nothing. */
  lastResort?: boolean;
  /** Its variable is mostly set for other reasons, so it counts only once the provider is named. */
  onlyByName?: boolean;
  /** Matches the bare ids that belong to this provider. */
  family?: RegExp;
  /** The provider's name in the price list. */
  priceId?: string;
  contextWindow?: number;
  maxOutput?: number;
  paceMs?: number;
  stallMs?: number;
}

/** A hosted, OpenAI-compatible provider. */
function hosted(baseUrl: string, keyEnv: string, more: Partial<Preset> = {}): Preset {
  return { wire: 'chat', baseUrl, keyEnvs: [keyEnv], lastResort: true, ...more };
}

function local(baseUrl: string, baseUrlEnv: string, keyEnv: string): Preset {
  return hosted(baseUrl, keyEnv, { baseUrlEnv, basePath: '/v1', keyOptional: true });
}

/** In the order in which a default provider is chosen. */
export const PRESETS: ReadonlyMap<string, Preset> = new Map(
  Object.entries<Preset>({
    anthropic: {
      wire: 'anthropic',
      baseUrl: 'https://api.anthropic.com',
      keyEnvs: ['ANTHROPIC_API_KEY', 'ANTHROPIC_AUTH_TOKEN'],
      baseUrlEnv: 'ANTHROPIC_BASE_URL',
      modelEnv: 'ANTHROPIC_MODEL',
      family: /^claude-/,
      priceId: 'anthropic',
      contextWindow: 200_000,
    },
    openai: {
      wire: 'responses',
      baseUrl: 'https://api.openai.com/v1',
      keyEnvs: ['OPENAI_API_KEY'],
      baseUrlEnv: 'OPENAI_BASE_URL',
      family: /^(gpt-\d|o\d|chatgpt-|codex-)/,
      priceId: 'openai',
    },
    gemini: {
      wire: 'chat',
      baseUrl: 'https://generativelanguage.googleapis.com/v1beta/openai/',
      keyEnvs: ['GEMINI_API_KEY', 'GOOGLE_API_KEY'],
      family: /^gemini-/,
      priceId: 'google',
      contextWindow: 1_000_000,
    },
    mistral: {
      wire: 'chat',
      baseUrl: 'https://api.mistral.ai/v1',
      keyEnvs: ['MISTRAL_API_KEY'],
      family: /^(mi|dev|code|magi|mini)stral-[\w.-]+$/,
      priceId: 'mistral',
    },
    openrouter: {
      wire: 'chat',
      baseUrl: 'https://openrouter.ai/api/v1',
      keyEnvs: ['OPENROUTER_API_KEY'],
      priceId: 'openrouter',
    },
    ovh: {
      wire: 'chat',
      baseUrl: 'https://oai.endpoints.kepler.ai.cloud.ovh.net/v1',
      keyEnvs: ['OVH_API_KEY', 'OVH_AI_ENDPOINTS_ACCESS_TOKEN'],
      keyOptional: true,
      priceId: 'ovhcloud',
    },
    nim: {
      wire: 'chat',
      baseUrl: 'https://integrate.api.nvidia.com/v1',
      keyEnvs: ['NVIDIA_API_KEY'],
      modelEnv: 'NIM_MODEL',
      maxOutput: 8192,
      // The free tier wants calls 2 s apart, and lists models that never send a byte.
      paceMs: 2000,
      stallMs: 120_000,
    },
    ollama: {
      wire: 'chat',
      baseUrl: 'http://localhost:11434/v1',
      keyEnvs: [],
      keyOptional: true,
      baseUrlEnv: 'OLLAMA_HOST',
      contextWindow: 32_768,
    },
    deepseek: hosted('https://api.deepseek.com', 'DEEPSEEK_API_KEY', { family: /^deepseek-/, priceId: 'deepseek' }),
    xai: hosted('https://api.x.ai/v1', 'XAI_API_KEY', { family: /^grok-/, priceId: 'x-ai' }),
    groq: hosted('https://api.groq.com/openai/v1', 'GROQ_API_KEY', { priceId: 'groq' }),
    zai: hosted('https://api.z.ai/api/paas/v4', 'ZAI_API_KEY', { family: /^glm-/, priceId: 'zai' }),
    moonshot: hosted('https://api.moonshot.ai/v1', 'MOONSHOT_API_KEY', { family: /^kimi-/, priceId: 'moonshotai' }),
    cerebras: hosted('https://api.cerebras.ai/v1', 'CEREBRAS_API_KEY', { priceId: 'cerebras' }),
    together: hosted('https://api.together.ai/v1', 'TOGETHER_API_KEY', { priceId: 'together' }),
    fireworks: hosted('https://api.fireworks.ai/inference/v1', 'FIREWORKS_API_KEY', { priceId: 'fireworks' }),
    huggingface: hosted('https://router.huggingface.co/v1', 'HF_TOKEN', { onlyByName: true }),
    azure: hosted('', 'AZURE_OPENAI_API_KEY', {
      wire: 'responses',
      baseUrlEnv: 'AZURE_OPENAI_BASE_URL',
      basePath: '/openai/v1',
      priceId: 'azure',
    }),
    bedrock: hosted('https://bedrock-runtime.{region}.amazonaws.com/anthropic', 'AWS_BEARER_TOKEN_BEDROCK', {
      wire: 'anthropic',
      priceId: 'aws',
      contextWindow: 200_000,
    }),
    llamacpp: local('http://127.0.0.1:8080/v1', 'LLAMACPP_BASE_URL', 'LLAMA_API_KEY'),
    lmstudio: local('http://127.0.0.1:1234/v1', 'LMSTUDIO_BASE_URL', 'LM_API_TOKEN'),
  }),
);

interface NamedModel {
  provider: string;
  id: string;
  alias?: string;
  /** Gateways made for Claude Code say here which model the alias means. */
  aliasEnv?: string;
  default?: true;
  /** A model at the same price, for one that is newer than the price list. */
  pricedAs?: string;
}

/** Every model id that Cairn names. Ids go stale, so they are all here; any other is passed through. */
export const NAMED_MODELS: readonly NamedModel[] = [
  {
    provider: 'anthropic',
    id: 'claude-sonnet-5-5',
    alias: 'sonnet',
    aliasEnv: 'ANTHROPIC_DEFAULT_SONNET_MODEL',
    default: true,
  },
  { provider: 'anthropic', id: 'claude-opus-5-5', alias: 'opus', aliasEnv: 'ANTHROPIC_DEFAULT_OPUS_MODEL' },
  { provider: 'anthropic', id: 'claude-haiku-5-5', alias: 'haiku', aliasEnv: 'ANTHROPIC_DEFAULT_HAIKU_MODEL' },
  { provider: 'openai', id: 'gpt-6.2-sol', alias: 'gpt', default: true, pricedAs: 'gpt-6.1-sol' },
  { provider: 'gemini', id: 'gemini-3.8-flash', alias: 'gemini', default: true },
  { provider: 'mistral', id: 'mistral-medium-latest', default: true },
  { provider: 'openrouter', id: 'anthropic/claude-sonnet-5.5', default: true },
  { provider: 'ovh', id: 'gpt-oss-120b', default: true },
  { provider: 'nim', id: 'nvidia/nemotron-3.5-super-vl-120b-a12b', default: true },
  { provider: 'deepseek', id: 'deepseek-v4-pro', default: true },
  { provider: 'xai', id: 'grok-4.7', default: true },
  { provider: 'groq', id: 'openai/gpt-oss-120b', default: true },
  { provider: 'zai', id: 'glm-5.3', default: true },
  { provider: 'moonshot', id: 'kimi-k2.7-code', default: true },
  { provider: 'cerebras', id: 'gpt-oss-120b', default: true },
  { provider: 'together', id: 'moonshotai/Kimi-K3', default: true },
  { provider: 'fireworks', id: 'accounts/fireworks/models/kimi-k3', default: true },
  { provider: 'azure', id: 'gpt-6.2-sol', default: true },
  { provider: 'bedrock', id: 'global.anthropic.claude-sonnet-5-5', default: true },
  // It answers with the model that it was started with, whatever the id.
  { provider: 'llamacpp', id: 'default', default: true },
];

export function namedId({ id, aliasEnv }: NamedModel, env: Environment): string {
  return (aliasEnv && env[aliasEnv]?.trim()) || id;
}
