import { maskDeep, maskKeys } from '../../config/secrets.ts';
import {
  type Choice,
  type CommandContext,
  type CommandInfo,
  GROUPS,
  parseCommandLine,
} from '../../protocol/command.ts';
import { CairnError, UnknownCommandError } from '../../protocol/errors.ts';
import { offered } from '../../protocol/extension.ts';
import type { CommandOptions, CommandOutcome } from '../api/session.ts';
import type { LiveSession } from '../session/session.ts';
import type { CommandHost, CoreCommand } from './command.ts';
import { contextCommands } from './context.ts';
import { forkCommands } from './forking.ts';
import { otherCommands } from './general.ts';
import { importCommand } from './import.ts';
import { sessionCommands } from './sessions.ts';
import { trustCommand } from './trust.ts';
import { workingCommands } from './working.ts';
import { worktreeCommands } from './worktree.ts';

const help: CoreCommand = {
  name: 'help',
  group: 'Other',
  description: 'List the commands',
  async run(_, { session }) {
    const rows = (await listCommands(session)).map((command, index, all) => [
      all[index - 1]?.group === command.group ? '' : (command.group ?? ''),
      `/${command.name} ${command.args ?? ''}`.trim(),
      command.description,
    ]);
    return { display: { kind: 'table', rows } };
  },
};

const CORE = [
  sessionCommands,
  worktreeCommands,
  workingCommands,
  contextCommands,
  help,
  trustCommand,
  importCommand,
  otherCommands,
].flat();

function answersTo(command: CommandInfo, name: string): boolean {
  return command.name === name || Boolean(command.aliases?.includes(name));
}

async function declared({ extensions, features }: LiveSession): Promise<CoreCommand[]> {
  await extensions.ready();
  const lists = await Promise.all(extensions.list.map(({ commands }) => offered(commands)));
  const builtIn = features.all.length;
  return [CORE, ...lists.slice(0, builtIn), forkCommands, ...lists.slice(builtIn)].flat();
}

async function everyCommand(session: LiveSession): Promise<CoreCommand[]> {
  const first = await declared(session);
  const found = await Promise.all(session.extensions.list.map((extension) => extension.discoverCommands?.() ?? []));
  // The first to have a name keeps it, so nothing in a project can take a built-in command's place.
  return [...first, ...found.flat()].filter(
    (command, index, all) => all.findIndex((other) => answersTo(other, command.name)) === index,
  );
}

/** Every command, by group. This one list feeds the menu and `/help`. */
export async function listCommands(session: LiveSession): Promise<CommandInfo[]> {
  return (await everyCommand(session))
    .map(({ name, aliases, group = 'Custom', args, description, idleOnly, leaves }) => ({
      name,
      aliases,
      group,
      args,
      description,
      idleOnly: idleOnly && !leaves,
    }))
    .sort((a, b) => GROUPS.indexOf(a.group) - GROUPS.indexOf(b.group));
}

async function commandNamed(name: string, session: LiveSession): Promise<CoreCommand> {
  const usual = (await declared(session)).find((command) => answersTo(command, name));
  if (usual) return usual;
  const all = await everyCommand(session);
  const found = all.find((command) => answersTo(command, name));
  if (found) return found;
  const near = all.filter((command) => command.name.startsWith(name.slice(0, 3))).map((command) => `/${command.name}`);
  throw new UnknownCommandError(
    `There is no /${name}. ${near.length ? `Did you mean ${near.join(' or ')}? ` : ''}/help lists the commands.`,
  );
}

/** An outcome leaves the engine as an event does, so it is masked like one. */
function masked({ session, input, choices, ...shown }: CommandOutcome, keys: readonly string[]): CommandOutcome {
  const item = ({ preview, ...choice }: Choice): Choice => ({
    ...maskDeep(choice, keys),
    preview: preview && (async () => maskDeep(await preview(), keys)),
  });
  return {
    ...maskDeep(shown, keys),
    ...(session && { session }),
    ...(input && { input }),
    ...(choices && { choices: { ...choices, items: choices.items.map(item) } }),
  };
}

/** Runs a line such as `/mode plan`, as an operation of the session's machine. It fails by throwing. */
export async function runCommand(
  cairn: CommandHost,
  session: LiveSession,
  line: string,
  { interactive = false, signal, answer, edit, attachments }: CommandOptions,
): Promise<CommandOutcome> {
  const { agent, project } = session;
  const { name = '', args = '' } = parseCommandLine(line) ?? {};
  try {
    const command = await commandNamed(name, session);
    if (!args && command.args?.startsWith('<')) throw new CairnError(`/${name} needs more: /${name} ${command.args}`);
    const beside = command.leaves && interactive && agent.activity !== 'idle';
    const activity = command.idleOnly && !beside ? (command.activity ?? 'executing') : undefined;
    const { afterwards, ...outcome } = await agent.operate(
      { name: `/${name}`, activity, signal, answer },
      async (turn) => {
        const compose: CommandContext['compose'] = (text) => session.compose(text, attachments);
        const context = { ...turn, cairn, session, interactive, edit, compose, turnRunning: agent.turnRunning };
        return (await command.run(args, context)) ?? {};
      },
    );
    const notice = await afterwards?.();
    return masked(notice ? { ...outcome, notice } : outcome, project.providers.secrets());
  } catch (error) {
    if (error instanceof CairnError) error.message = maskKeys(error.message, project.providers.secrets());
    throw error;
  }
}
