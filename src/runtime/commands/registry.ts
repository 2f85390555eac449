import { checkCommands } from '../../features/checks/commands.ts';
import { exportCommands } from '../../features/export/command.ts';
import { lessonCommands } from '../../features/lessons/commands.ts';
import { mcpCommands, mcpExtras } from '../../features/mcp/commands.ts';
import { memoryCommands } from '../../features/memory/commands.ts';
import { knowledgeCommands, knowledgeExtras } from '../../features/skills/commands.ts';
import { goingBackCommands } from '../../features/undo/commands/commands.ts';
import { type CommandContext, type CommandResult, GROUPS, type SlashCommand } from '../../protocol/command.ts';
import { parseCommandLine } from '../../protocol/command-line.ts';
import { CairnError } from '../../protocol/errors.ts';
import type { Conversation } from '../session.ts';
import { contextCommands } from './context.ts';
import { otherCommands } from './other.ts';
import { sessionCommands } from './sessions.ts';
import { workingCommands } from './working.ts';

const help: SlashCommand = {
  name: 'help',
  group: 'Other',
  description: 'List the commands',
  async run(_, { conversation }) {
    const rows = (await listCommands(conversation)).map((command, index, all) => [
      all[index - 1]?.group === command.group ? '' : command.group,
      `/${command.name} ${command.args ?? ''}`.trim(),
      command.description,
    ]);
    return { display: { kind: 'table', rows } };
  },
};

const BUILT_IN = [
  sessionCommands,
  goingBackCommands,
  workingCommands,
  checkCommands,
  contextCommands,
  knowledgeCommands,
  memoryCommands,
  mcpCommands,
  lessonCommands,
  exportCommands,
  help,
  otherCommands,
].flat();

function answersTo(command: SlashCommand, name: string): boolean {
  return command.name === name || Boolean(command.aliases?.includes(name));
}

/** Every command, by group. This one list feeds the menu, `/help` and `runCommand`. */
export async function listCommands(conversation: Conversation): Promise<SlashCommand[]> {
  const extras = (await Promise.all([knowledgeExtras(conversation), mcpExtras(conversation)])).flat();
  // The first to have a name keeps it, so nothing in a project can take a built-in command's place.
  const named = [...BUILT_IN, ...extras].filter(
    (command, index, all) => all.findIndex((other) => answersTo(other, command.name)) === index,
  );
  return named.sort((a, b) => GROUPS.indexOf(a.group) - GROUPS.indexOf(b.group));
}

/** Runs a line such as `/mode plan`. It fails by throwing. */
export async function runCommand(line: string, context: CommandContext): Promise<CommandResult> {
  const { name = '', args = '' } = parseCommandLine(line) ?? {};
  const commands = BUILT_IN.some((known) => answersTo(known, name))
    ? BUILT_IN
    : await listCommands(context.conversation);
  const command = commands.find((known) => answersTo(known, name));
  if (!command) {
    const near = commands.filter((known) => known.name.startsWith(name.slice(0, 3))).map((known) => `/${known.name}`);
    throw new CairnError(
      `There is no /${name}. ${near.length ? `Did you mean ${near.join(' or ')}? ` : ''}/help lists the commands.`,
    );
  }
  if (!args && command.args?.startsWith('<')) throw new CairnError(`/${name} needs more: /${name} ${command.args}`);
  if (command.idleOnly && context.conversation.activity !== 'idle')
    throw new CairnError(`/${name} must wait for the turn to end. Stop it first, or try again afterwards.`);
  return command.run(args, context);
}
