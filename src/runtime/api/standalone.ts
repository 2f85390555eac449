/** What needs no open Cairn. Each loads its code when it is called. */
import type { Environment } from '../../protocol/environment.ts';
import type { Message } from '../../protocol/messages.ts';
import type { Mode } from '../../protocol/modes.ts';
import type { SettingEdit, SettingPlace } from '../services/edit-setting.ts';
import type { CairnOptions } from './cairn.ts';
import type { McpPreset } from './services.ts';

export type { SettingEdit, SettingPlace };

/**
 * Saves a setting by its dotted key; an undefined value removes it. It reads no other setting, so that it can fix a
 * value that stops `createCairn`. A Cairn that is open has `saveSetting`, which also takes effect at once.
 */
export async function editSetting(key: string, value: unknown, place: SettingPlace = {}): Promise<SettingEdit> {
  return (await import('../services/edit-setting.ts')).editSetting(key, value, place);
}

/** A conversation as an array of OpenAI chat messages, without notes or reasoning. */
export async function toTrace(messages: readonly Message[]): Promise<object[]> {
  return (await import('../../providers/trace.ts')).toTrace(messages);
}

/** Reads such an array from JSON text. Its system and developer messages become one system prompt. */
export async function parseTrace(text: string): Promise<{ system?: string; messages: Message[] }> {
  return (await import('../services/parse-trace.ts')).parseTrace(text);
}

/** Well-known MCP servers, ready to be added. */
export async function mcpPresets(): Promise<McpPreset[]> {
  const { loadMcpApi } = await import('../../features/mcp/index.ts');
  return (await loadMcpApi()).describePresets();
}

export interface DemoOptions {
  env?: Environment;
  mode?: Mode;
  /** Whether someone is watching, who answers questions and sees replies at reading speed. */
  attended?: boolean;
}

export interface Demo {
  /** For `createCairn`. */
  options: CairnOptions;
  /** What the script expects to be asked, in order. */
  prompts: readonly [string, ...string[]];
  /** Deletes the project. */
  remove(): void;
}

/** A throw-away project with a failing test, and a scripted model that fixes it. Nothing is sent anywhere. */
export async function createDemo({ env = process.env, mode, attended = false }: DemoOptions = {}): Promise<Demo> {
  const { createDemoProject } = await import('../demo/project.ts');
  const { scriptedModel } = await import('../demo/model.ts');
  const { PROMPTS, WORD_MS } = await import('../demo/script.ts');
  const { project, home, remove } = createDemoProject();
  const options: CairnOptions = {
    cwd: project,
    env: { ...env, CAIRN_HOME: home },
    standIn: scriptedModel(attended ? WORD_MS : 0),
    defaults: { mode, attended },
  };
  return { options, prompts: PROMPTS, remove };
}
