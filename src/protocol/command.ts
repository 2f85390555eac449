import type { App } from '../runtime/cairn.ts';
import type { Conversation } from '../runtime/session.ts';
import type { Display } from './display.ts';
import type { Input } from './inputs.ts';
import type { Answer, Question } from './questions.ts';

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
  /** Takes the place of the current conversation, which the front end then closes. */
  conversation?: Conversation;
  display?: Display;
  /** The display wants a scrollable view of its own, under this title. */
  viewer?: string;
  /** One plain line. */
  notice?: string;
  /** The command did its work, and the news is bad: headless exits 1. */
  failed?: boolean;
  /** A picker; headless lists the choices. */
  choices?: Choices;
  /** A screen of the full-screen app. Commands return it only when `interactive`. */
  view?: 'sessions' | 'setup';
  /** Text for the composer. */
  draft?: string;
  copy?: string;
  /** For the agent. Headless waits for the turn that it starts. */
  input?: Input;
  quit?: boolean;
}

export interface CommandContext {
  app: App;
  conversation: Conversation;
  /** Whether this is the full-screen app. */
  interactive: boolean;
  /** Aborted by Esc or Ctrl+C. */
  signal: AbortSignal;
  /** Headless answers a confirmation yes under `--yes`, and everything else no. */
  ask(question: Question): Promise<Answer>;
  /** Opens text in the user's editor. Absent when headless. */
  edit?(text: string): Promise<string>;
}

export const GROUPS = ['Sessions', 'Going back', 'Working', 'Knowledge', 'Lessons', 'Custom', 'Other'] as const;

export interface SlashCommand {
  name: string;
  aliases?: string[];
  group: (typeof GROUPS)[number];
  /** As shown in the menu: `<id>` is required, `[title]` is optional. */
  args?: string;
  description: string;
  /** Refused while a turn is running. */
  idleOnly?: boolean;
  /** Fails by throwing a `CairnError`. */
  run(args: string, context: CommandContext): CommandResult | Promise<CommandResult>;
}
