import { openWorkspace } from '../../src/platform/workspace.ts';
import { SavedOutput } from '../../src/store/output/saved-output.ts';
import { tempDir } from './temp.ts';

export const savedOutput = (more = {}) =>
  new SavedOutput({ root: tempDir(), lineage: ['session'], lasting: true, secrets: () => [], ...more });

/**
 * A `ToolContext` on a temporary folder that holds these files, with nobody to ask and nothing denied.
 * `outputs`, `events`, `questions` and `permits` record what a tool did with it.
 */
export function toolContext(files = {}, overrides = {}) {
  const env = { PATH: process.env.PATH, HOME: tempDir() };
  const [outputs, events, questions, permits] = [[], [], [], []];
  return {
    workspace: openWorkspace({ root: tempDir(files), env }),
    signal: new AbortController().signal,
    callId: 'call_1',
    mode: () => 'auto',
    canRead: () => true,
    seen: new Map(),
    savedOutput: savedOutput(),
    output: (text) => void outputs.push(text),
    emit: (event) => void events.push(event),
    async ask(question) {
      questions.push(question);
      return { choice: 'no', unattended: true };
    },
    permit: async (touches) => void permits.push(touches),
    outputs,
    events,
    questions,
    permits,
    ...overrides,
  };
}

/** The arguments as a tool receives them: repaired, then parsed. */
export function toolArgs(tool, rawArgs) {
  return tool.input.parse(tool.repair?.(rawArgs) ?? rawArgs);
}

/** Rejects when the arguments do not fit or the tool throws. */
export async function runTool(tool, rawArgs, context) {
  return tool.run(toolArgs(tool, rawArgs), context);
}
