import fs from 'node:fs';
import path from 'node:path';
import { shellQuote } from '../../../platform/process/quote.ts';
import { readPackage, runnerCall, type TestRun } from '../../checks/index.ts';

type Scripts = Partial<Record<string, string>>;

const SCRIPT_CALL = /^(?:npm|pnpm|yarn|bun run)(?: run(?:-script)?)?(?: -s| --silent)? ([\w:.-]+)$/;
const STYLE_SCRIPT = /lint|format|prettier/;
const STYLE_PROGRAM = /^(xo|standard|eslint|oxlint|prettier|biome)( |$)/;
const IGNORED_FAILURE = /\s*(\|\||;)\s*(true|exit 0)$/;
/** An `&&` inside quotes or brackets does not end a step. */
const NESTED_STEPS = /^[^"'(]*(("[^"]*"|'[^']*')[^"'(]*)*(\(|"[^"]*&&|'[^']*&&)/;

/** What a script runs, in order, with its calls of other scripts written out, and with no check of style. */
function stepsOf(name: string, scripts: Scripts, callers: string[] = []): string[] {
  const script = scripts[name]?.trim().replace(IGNORED_FAILURE, '');
  if (!script || callers.includes(name) || STYLE_SCRIPT.test(name)) return [];
  const own = (NESTED_STEPS.test(script) ? [script] : script.split(/\s*&&\s*/)).flatMap((step) => {
    const called = SCRIPT_CALL.exec(step)?.[1];
    if (called && scripts[called]) return stepsOf(called, scripts, [...callers, name]);
    return STYLE_PROGRAM.test(step) ? [] : step;
  });
  return [...stepsOf(`pre${name}`, scripts, [...callers, name]), ...own];
}

/**
 * Arguments reach only a script's last step, so `jest && tsd` would name no test. Such a script is written out as far
 * as its runner. The steps before that stay, since they may build what is tested.
 */
export function runnerCommand(root: string, { command, plain, enter, folder, files }: TestRun): string {
  const name = SCRIPT_CALL.exec(plain.slice(enter.length))?.[1];
  const scripts: Scripts = readPackage(path.join(root, folder))?.scripts ?? {};
  const steps = name ? stepsOf(name, scripts) : [];
  const own = files.map((file) => path.relative(folder, file));
  const [call, ...others] = steps.flatMap((step, index) => {
    const found = runnerCall(step, own);
    return found ? { ...found, index } : [];
  });
  if (!name || !call || others.length > 0) return command;
  // A few files cannot reach the whole suite's threshold.
  const uncovered = call.runner === 'jest' && call.narrowed ? ' --coverage=false' : '';
  if (call.index === steps.length - 1 && steps.join(' && ') === scripts[name]?.trim()) return command + uncovered;
  // Yarn may install no node_modules.
  if (fs.existsSync(path.join(root, '.yarnrc.yml'))) return command;
  const line = [steps.slice(0, call.index + 1).join(' && '), ...call.words.map(shellQuote)].join(' ');
  return `${enter}export PATH="$PWD/node_modules/.bin:$PATH" && ${line}${uncovered}`;
}
