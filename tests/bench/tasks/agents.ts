import fs from 'node:fs';
import path from 'node:path';

export const AGENTS = ['lean', 'coder', 'pi', 'race'] as const;
/** `race` is this many attempts of `lean`. */
export const ATTEMPTS = 3;
export type Agent = (typeof AGENTS)[number];

export interface Setup {
  model: string;
  window: number;
  replyTokens: number;
  steps: number;
  /** The scripts to run, and the Node that runs pi's. */
  cairn: string;
  peer: string;
  peerNode: string;
}

interface Launch {
  program: string;
  /** The task follows these. */
  args: string[];
  env: Record<string, string>;
}

function writeJson(file: string, value: object): void {
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(file, JSON.stringify(value));
}

function setUpCairn(agent: Agent, home: string, baseUrl: string, setup: Setup): Launch {
  const models = { [setup.model]: { contextWindow: setup.window, maxOutput: setup.replyTokens } };
  const settings = { model: `local/${setup.model}`, providers: { local: { baseUrl, models } } };
  writeJson(path.join(home, '.config/cairn/config.json'), settings);
  // The proxy cannot tell a race's attempts apart, so Cairn limits the steps of each.
  const race = ['lean', '--race', String(ATTEMPTS), '--max-steps', String(setup.steps)];
  const args = [setup.cairn, '--agent', ...(agent === 'race' ? race : [agent]), '--yes', '-p'];
  return { program: process.execPath, args, env: { OLLAMA_HOST: baseUrl } };
}

function setUpPi(home: string, baseUrl: string, setup: Setup): Launch {
  const models = [{ id: setup.model, contextWindow: setup.window, maxTokens: setup.replyTokens }];
  const local = { baseUrl, api: 'openai-completions', apiKey: 'none', models };
  writeJson(path.join(home, '.pi/agent/models.json'), { providers: { local } });
  // By default pi keeps 16,384 tokens free, which is more than a small window holds. This is Cairn's 80%.
  const fifth = Math.round(setup.window / 5);
  const compaction = { reserveTokens: fifth, keepRecentTokens: fifth };
  const settings = { defaultProvider: 'local', defaultModel: setup.model, compaction };
  writeJson(path.join(home, '.pi/agent/settings.json'), settings);
  const env = { PI_OFFLINE: '1', PI_SKIP_VERSION_CHECK: '1', PI_TELEMETRY: '0' };
  return { program: setup.peerNode, args: [setup.peer, '-p'], env };
}

/** Fills a home that knows only the model at `baseUrl`, and says how to start the agent in it. */
export function setUp(agent: Agent, home: string, baseUrl: string, setup: Setup): Launch {
  return agent === 'pi' ? setUpPi(home, baseUrl, setup) : setUpCairn(agent, home, baseUrl, setup);
}
