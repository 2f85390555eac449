import type { Mode } from '../../../src/index.ts';
import type { InputEvent } from '../../terminal/input.ts';
import type { Terminal } from '../../terminal/terminal.ts';
import type { Action } from '../input/keymap.ts';
import type { Mouse } from '../mouse.ts';
import { blockTexts } from '../transcript/block-text.ts';
import { TranscriptSearch } from '../transcript/search.ts';
import type { Actions } from './actions.ts';
import type { Controller } from './controller.ts';
import type { TerminalIntegration } from './terminal-integration.ts';

const NEXT_MODE: Record<Mode, Mode> = { manual: 'plan', plan: 'edits', edits: 'manual', auto: 'manual' };
const TWICE_MS = 2000;

export interface ShortcutParts {
  controller: Controller;
  actions: Actions;
  compositor: { mouse: Mouse; page(direction: 1 | -1): void };
  integration: TerminalIntegration;
  terminal: Terminal;
}

/** The keys of the whole screen. They get what no dialog or composer has taken. */
export class Shortcuts {
  /** A press that the same key, pressed next, would make a double one. */
  private armed: { action: Action; at: number } | undefined;

  constructor(private readonly parts: ShortcutParts) {}

  /** Sees every event; `taken` says that a component has already used it. */
  handle(event: InputEvent, taken: boolean): void {
    const { controller, compositor, terminal } = this.parts;
    const { keymap, dialog, hint } = controller.screen.getState();
    if (event.type === 'focus') return;
    const { armed } = this;
    this.armed = undefined;
    if (armed && hint) controller.hint(undefined);
    if (keymap.is(event, 'suspend')) terminal.suspend();
    if (taken) return;
    if (keymap.is(event, 'redraw')) terminal.redraw();
    const twice = armed !== undefined && keymap.is(event, armed.action) && performance.now() - armed.at < TWICE_MS;
    if (event.type === 'mouse') compositor.mouse.handle(event);
    else if (keymap.is(event, 'scrollUp')) compositor.page(-1);
    else if (keymap.is(event, 'scrollDown')) compositor.page(1);
    else if (keymap.is(event, 'scrollTop')) controller.transcript.toTop();
    else if (keymap.is(event, 'scrollEnd')) controller.transcript.toEnd();
    else if (keymap.is(event, 'previousPrompt')) controller.transcript.toPrompt(-1);
    else if (keymap.is(event, 'nextPrompt')) controller.transcript.toPrompt(1);
    else if (keymap.is(event, 'expand')) this.toggleExpanded();
    else if (keymap.is(event, 'clear')) this.clear(twice);
    else if (keymap.is(event, 'stop')) this.stop(twice);
    else if (dialog) return;
    else if (keymap.is(event, 'find'))
      controller.open({ kind: 'find', search: new TranscriptSearch(controller.transcript) });
    else if (keymap.is(event, 'previousItem')) this.pick(-1);
    else if (keymap.is(event, 'nextItem')) this.pick(1);
    else if (keymap.is(event, 'copyItem')) this.copyPicked();
    else if (keymap.is(event, 'cycleMode'))
      controller.session.send({ type: 'set_mode', mode: NEXT_MODE[controller.session.mode] });
    else if (keymap.is(event, 'sessions')) controller.open({ kind: 'sessions' });
    else if (controller.state.question) return;
    else if (keymap.is(event, 'background')) this.moveToBackground();
    else if (event.type === 'key' && event.name === 'ctrl+d') this.leaveIfIdle();
  }

  private moveToBackground(): void {
    const { controller } = this.parts;
    try {
      const moved = controller.session.jobs.moveToBackground().map(({ id }) => id);
      if (moved.length === 0) controller.hint('No command is running that could become a job');
      else
        controller.notice(`/jobs shows job ${moved.join(' and ')}. Undo does not cover what it changes from now on.`);
    } catch (error) {
      controller.report(error);
    }
  }

  private pick(step: 1 | -1): void {
    const { controller } = this.parts;
    const { keymap } = controller.screen.getState();
    controller.transcript.pick(step);
    const keys = `${keymap.label('expand')} expands this · ${keymap.label('copyItem')} copies it · ${keymap.label('stop')} leaves`;
    controller.hint(controller.transcript.picked === undefined ? undefined : keys);
  }

  private copyPicked(): void {
    const { controller, integration } = this.parts;
    const { transcript } = controller;
    const block = transcript.picked === undefined ? undefined : transcript.block(transcript.picked);
    if (block) integration.copy(blockTexts(block).filter(Boolean).join('\n')).catch(controller.report);
    else controller.hint(`Pick something first, with ${controller.screen.getState().keymap.label('previousItem')}`);
  }

  private toggleExpanded(): void {
    const { controller } = this.parts;
    const { transcript } = controller;
    if (transcript.picked !== undefined) {
      transcript.toggle(transcript.picked);
      return;
    }
    controller.screen.setState(({ expanded }) => ({ expanded: !expanded }));
    controller.hint(controller.screen.getState().expanded ? 'Output is expanded' : 'Output is folded');
  }

  private clear(twice: boolean): void {
    const { controller, actions } = this.parts;
    const draft = controller.draft.getState();
    if (twice) {
      actions.leave();
      return;
    }
    if (draft.isEmpty()) actions.stop();
    else draft.clear();
    // Clearing a draft during a turn leaves the next press to stop that turn.
    if (draft.editor.text === '' || controller.session.activity === 'idle') this.arm('clear', 'quit');
  }

  private stop(twice: boolean): void {
    const { controller, actions } = this.parts;
    if (controller.transcript.picked !== undefined) {
      controller.transcript.picked = undefined;
      return;
    }
    if (actions.stop()) return;
    const canRewind = controller.screen.getState().commands.some(({ name }) => name === 'rewind');
    if (!controller.transcript.following) controller.transcript.toEnd();
    else if (twice) actions.run('/rewind');
    else if (canRewind && controller.state.status.begun) this.arm('stop', 'rewind');
  }

  private leaveIfIdle(): void {
    const { controller, actions } = this.parts;
    const { turn, operations } = controller.state;
    const { keymap } = controller.screen.getState();
    if (turn || operations.length > 0) controller.hint(`Still working: ${keymap.label('clear')} twice stops and quits`);
    else if (controller.draft.getState().isEmpty()) actions.leave();
  }

  private arm(action: Action, outcome: string): void {
    const { controller } = this.parts;
    this.armed = { action, at: performance.now() };
    controller.hint(`Press ${controller.screen.getState().keymap.label(action)} again to ${outcome}`);
  }
}
