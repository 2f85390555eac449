import { constants, homedir } from 'node:os';
import { createStore } from 'zustand/vanilla';
import type { Cairn } from '../../src/index.ts';
import type { InputEvent } from '../terminal/input.ts';
import type { Terminal } from '../terminal/terminal.ts';
import { onLanguageLoaded } from '../text/languages.ts';
import { colorDepth, createTheme } from '../text/theme.ts';
import { AppView } from './app.tsx';
import { Compositor } from './compositor.ts';
import { EarlyPrompt } from './early-prompt.ts';
import { InputHandlers } from './hooks/input.ts';
import { InkRenderer } from './ink-renderer.tsx';
import { createKeymap } from './input/keymap.ts';
import { Actions, type Exit } from './state/actions.ts';
import { Controller } from './state/controller.ts';
import { exitSummary } from './state/exit-summary.ts';
import { type ScreenState, type ScreenStore, tooSmall } from './state/screen-store.ts';
import { createServices } from './state/services.ts';
import { Shortcuts } from './state/shortcuts.ts';
import { type Start, startUp } from './state/startup.ts';
import { TerminalIntegration } from './state/terminal-integration.ts';

export interface TuiOptions {
  cairn: Cairn;
  /** Called once imports and trust are settled. The caller closes `cairn`. */
  begin(): Promise<Start>;
  /** What has the terminal already. */
  early?: EarlyPrompt;
  /** A label that stays on screen. */
  banner?: string;
  /** False where the sessions go with the run, so that leaving shows no way back. */
  resumable?: boolean;
  /** Runs once the screen has closed, if the user picks the demo during set-up. Resolves to the exit status. */
  demo?: () => Promise<number>;
}

/** If closing takes longer than this, a signal kills the process again. */
const CLOSING_MS = 3000;

/** `Promise.withResolvers`, which Node 20 lacks. */
function deferExit(): { ended: Promise<Exit>; quit(exit: Exit): void; fail(error: unknown): void } {
  let quit = (_exit: Exit): void => {};
  let fail = (_error: unknown): void => {};
  const ended = new Promise<Exit>((...settlers) => {
    [quit, fail] = settlers;
  });
  return { ended, quit, fail };
}

function initialState(cairn: Cairn, { columns, rows }: Terminal): ScreenState {
  return {
    columns,
    rows,
    theme: createTheme('dark', colorDepth(cairn.env, true), true),
    keymap: createKeymap(cairn.project.settings.keys),
    home: cairn.env.HOME ?? homedir(),
    commands: [],
    others: {},
    expanded: false,
  };
}

/** Ends the screen on a signal or a fault, until the returned function is called. */
function watchProcess(terminal: Terminal, quit: (exit: Exit) => void, fail: (error: unknown) => void): () => void {
  const onSignal = (signal: NodeJS.Signals): void => {
    // Ctrl+C in the user's editor reaches this process too.
    if (terminal.active || signal === 'SIGTERM' || signal === 'SIGHUP') quit(128 + constants.signals[signal]);
  };
  const signals = ['SIGTERM', 'SIGHUP', 'SIGINT', 'SIGQUIT'] as const;
  for (const signal of signals) process.on(signal, onSignal);
  process.on('uncaughtException', fail);
  terminal.on('gone', () => onSignal('SIGHUP'));
  return () => {
    for (const signal of signals) process.off(signal, onSignal);
    process.off('uncaughtException', fail);
  };
}

/** A library may print the same warning with every request, so each text is shown once. */
function showStrayOutput(terminal: Terminal, controller: Controller): void {
  const seen = new Set<string>(['']);
  terminal.on('stray', (written) => {
    const text = written.trim();
    if (seen.has(text)) return;
    seen.add(text);
    controller.notice(text, 'warning');
  });
}

/** Connects the terminal's input and the store's changes to React and the painter. */
function mount(
  terminal: Terminal,
  controller: Controller,
  integration: TerminalIntegration,
  actions: Actions,
  options: TuiOptions,
): InkRenderer {
  const { screen } = controller;
  const handlers = new InputHandlers();
  const catchUp = (): void => {
    if (controller.present()) ink.flush();
  };
  const compositor = new Compositor({
    terminal,
    store: controller.shown,
    catchUp,
    canLag: () => controller.onlyProgressed,
    transcript: () => controller.transcript,
    panel: () => ink.frame(),
    onSelect: (text) => integration.copy(text).catch(controller.report),
  });
  const shortcuts = new Shortcuts({ controller, actions, compositor, terminal, integration });
  const services = createServices(controller, actions, integration, options.demo !== undefined);
  const root = <AppView store={controller.shown} services={services} handlers={handlers} banner={options.banner} />;
  const ink = new InkRenderer(root, terminal, screen.getState().theme.depth, () => compositor.schedule());

  let unrendered = false;
  const handle = (event: InputEvent): void => {
    if (controller.present() || unrendered) ink.flush();
    integration.see(event);
    if (event.type !== 'text') compositor.hurry();
    if (event.type !== 'mouse' && event.type !== 'focus') compositor.mouse.drop();
    // The wheel scrolls whatever it is over, so the transcript can be read while a question waits.
    const overTranscript = event.type === 'mouse' && event.y < compositor.transcriptHeight && !screen.getState().dialog;
    shortcuts.handle(event, !overTranscript && !tooSmall(screen.getState()) && handlers.dispatch(event));
    controller.present();
    unrendered = true;
  };
  const paintKeys = (): void => {
    unrendered = false;
    compositor.paint();
  };
  terminal.on('input', (events) => {
    const draft = controller.draft.getState();
    for (const event of events) handle(event);
    // React renders a store's change by itself, in a microtask. That costs less than a flush, which renders every box.
    if (events.length === 1 && controller.draft.getState() !== draft) queueMicrotask(paintKeys);
    else {
      ink.flush();
      paintKeys();
    }
  });
  terminal.on('damaged', () => {
    const { columns, rows } = terminal;
    if (columns !== screen.getState().columns || rows !== screen.getState().rows) compositor.mouse.drop();
    screen.setState({ columns, rows });
    compositor.paint();
  });
  showStrayOutput(terminal, controller);
  onLanguageLoaded(() => compositor.schedule());
  controller.on('changed', () => compositor.schedule());
  screen.subscribe(() => compositor.schedule());
  return ink;
}

/** The full-screen app. Resolves to the exit status, or rejects with a fault; either way the terminal is restored. */
export async function runTui(options: TuiOptions): Promise<number> {
  const { cairn, begin } = options;
  const start = cairn.project.untrusted.length > 0 || cairn.project.hasImportNews() ? undefined : await begin();
  const session = start?.session ?? cairn.start({ model: undefined, agent: undefined });
  const early = options.early ?? new EarlyPrompt();
  const { terminal } = early;
  await early.echo();
  if (cairn.project.settings.mouse !== false) terminal.reportMouse();
  const screen: ScreenStore = createStore(() => initialState(cairn, terminal));
  const controller = new Controller(cairn, screen, session);
  const integration = new TerminalIntegration(terminal, controller);
  const { ended, quit, fail } = deferExit();
  const actions = new Actions(controller, integration, quit);
  const ink = mount(terminal, controller, integration, actions, options);
  ink.ended.catch(fail);
  const unwatch = watchProcess(terminal, quit, fail);
  const starting = startUp(controller, actions, start ?? begin);
  starting.catch(fail);
  actions.waitFor(starting);
  early.handOver();
  const exit = await ended.finally(async () => {
    terminal.close();
    ink.unmount();
    const patience = setTimeout(unwatch, CLOSING_MS);
    await controller.close();
    clearTimeout(patience);
    unwatch();
  });
  if (exit === 'demo') return (await options.demo?.()) ?? 0;
  terminal.write(exitSummary(controller, options.resumable));
  return exit;
}
