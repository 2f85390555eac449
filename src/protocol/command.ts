import type { Display } from './display.ts';
import type { Activity, DoneReason } from './events.ts';
import type { Input } from './inputs.ts';
import type { UserMessage } from './messages.ts';
import type { Turn } from './turn.ts';

const COMMAND_LINE = /^\/([\p{L}\d][\p{L}\d_:-]*)(?:\s+(.*))?$/su;

export interface Choice {
  label: string;
  hint?: string;
  current?: boolean;
  /** Worked out only when the choice is highlighted. */
  preview?: () => Display | Promise<Display>;
  /** The command line that picking it runs, such as `/mode plan`. */
  command: string;
}

export interface Choices {
  title: string;
  items: Choice[];
  /** Lets the user enter what is not listed: this command, such as `/model`, is run with their text. */
  other?: string;
}

/** What a command wants shown or done. A front end honours every field that is present, in this order. */
export interface CommandResult {
  display?: Display;
  /** The display wants a scrollable view of its own, under this title. */
  viewer?: string;
  /** One plain line. */
  notice?: string;
  /** The command did its work, and the news is bad: headless exits 1. */
  failed?: boolean;
  /** For a command that has set models to work, as a turn does: how that ended, and the answer. Headless prints only this. */
  ended?: { reason: DoneReason; text: string };
  /** A picker; headless lists the choices. */
  choices?: Choices;
  /** A screen of the full-screen app. Commands return it only when `interactive`. */
  view?: 'sessions' | 'setup' | 'jobs';
  /** The review screen, on these changes. Only when `interactive`, too. */
  review?: 'turn' | 'session' | 'branch';
  /** Text for the composer. */
  draft?: string;
  copy?: string;
  /** For the agent. Headless waits for the turn that it starts. */
  input?: Input;
  quit?: boolean;
}

/** A command can do all that an extension can during a turn. Esc and Ctrl+C abort its `signal`. */
export interface CommandContext extends Turn {
  /** Whether this is the full-screen app. */
  interactive: boolean;
  /** Whether the model is in the middle of a turn. Never so for an `idleOnly` command. */
  turnRunning: boolean;
  /** What the user typed as a message, with each `@path` in it attached. */
  compose(text: string): Promise<UserMessage>;
  /** Opens text in the user's editor. Absent when there is none. */
  edit?(text: string): Promise<string>;
}

export const GROUPS = ['Sessions', 'Going back', 'Working', 'Knowledge', 'Lessons', 'Custom', 'Other'] as const;

/** A command as menus and `/help` show it. */
export interface CommandInfo {
  name: string;
  aliases?: string[];
  /** `Custom` unless given. */
  group?: (typeof GROUPS)[number];
  /** As shown in the menu: `<id>` is required, `[title]` is optional. */
  args?: string;
  description: string;
  /** Refused while a turn is running. A prompt waits until it has ended. */
  idleOnly?: boolean;
}

export interface SlashCommand<Context = CommandContext, Result = CommandResult> extends CommandInfo {
  /** What the session is doing while an `idleOnly` command runs; `executing` unless given. */
  activity?: Extract<Activity, 'checking' | 'compacting'>;
  /** Fails by throwing. */
  run(args: string, context: Context): Result | Promise<Result>;
}

/** A slash command's name and arguments. A prompt that starts with a path, such as `/etc/hosts`, is not one. */
export function parseCommandLine(text: string): { name: string; args: string } | undefined {
  const [, name, args = ''] = COMMAND_LINE.exec(text.trim()) ?? [];
  return name ? { name, args } : undefined;
}

/** Gives commands the parts of their feature that they work with, beside the usual context. */
export function bindCommands<Parts extends object>(
  commands: ReadonlyArray<SlashCommand<CommandContext & Parts>>,
  parts: Parts,
): SlashCommand[] {
  return commands.map((command) => ({
    ...command,
    run: (args, context) => command.run(args, { ...context, ...parts }),
  }));
}
