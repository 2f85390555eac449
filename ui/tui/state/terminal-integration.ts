import { existsSync } from 'node:fs';
import path from 'node:path';
import { CairnError } from '../../../src/index.ts';
import { ASK_BACKGROUND, backgroundOf, guessBackground } from '../../terminal/background.ts';
import type { InputEvent } from '../../terminal/input.ts';
import { notification } from '../../terminal/notification.ts';
import type { Terminal } from '../../terminal/terminal.ts';
import { homeRelative, plural } from '../../text/format.ts';
import { createTheme, type ThemeName } from '../../text/theme.ts';
import type { Controller } from './controller.ts';

/** With no key for this long, the user is taken to be looking elsewhere. */
const AWAY_MS = 10_000;

/** What lies around the screen: the window's title and colours, notifications, the clipboard and the editor. */
export class TerminalIntegration {
  private background: ThemeName;
  private askedBackground = false;
  private focused = true;
  private lastInput = performance.now();
  /** Copies go one at a time, or a triple click's word could land after its line. */
  private copying = Promise.resolve<string | undefined>(undefined);

  constructor(
    private readonly terminal: Terminal,
    private readonly controller: Controller,
  ) {
    this.background = guessBackground(controller.cairn.env);
    controller.on('attention', (message, outOfSight) => this.notify(message, outOfSight));
    // A passphrase prompt such as gpg's finds the terminal by name, and draws on it behind Cairn's back.
    controller.on('heard', (_, event) => {
      const ranCommand = event.type === 'tool_result' && event.display?.kind === 'output';
      if (ranCommand || event.type === 'shell_result' || event.type === 'checks') terminal.redraw();
    });
    controller.on('status', () => this.adapt());
    controller.screen.subscribe(() => this.adapt());
    terminal.on('reply', (reply) => {
      this.background = backgroundOf(reply) ?? this.background;
      this.adapt();
    });
  }

  /** Brings the title and the theme into line with the session and the settings. */
  adapt(): void {
    const { cairn, screen, state } = this.controller;
    const { theme, home } = screen.getState();
    const { title, folder } = state.status;
    this.terminal.setTitle(`${title || homeRelative(folder, home)} · Cairn`);
    const setting = cairn.project.settings.theme ?? 'auto';
    if (setting === 'auto' && theme.depth > 0 && !this.askedBackground && this.terminal.active) {
      this.askedBackground = true;
      this.terminal.write(ASK_BACKGROUND);
    }
    const name = setting === 'auto' ? this.background : setting;
    if (name !== theme.name) screen.setState({ theme: createTheme(name, theme.depth, true) });
  }

  see(event: InputEvent): void {
    this.focused = event.type !== 'focus' || event.focused;
    this.lastInput = performance.now();
    // The branch may have been switched in another window.
    if (event.type === 'focus' && event.focused) this.controller.rereadStatus();
  }

  async copy(text: string): Promise<void> {
    const { copy } = await import('../../terminal/clipboard.ts');
    const next = (): Promise<string | undefined> => copy(text, this.controller.cairn.env, this.terminal.write);
    this.copying = this.copying.then(next, next);
    const way = await this.copying;
    const amount = plural([...text].length, 'character');
    this.controller.hint(
      way === 'OSC 52' ? `Asked the terminal to copy ${amount} (OSC 52)` : `Copied ${amount} (${way})`,
    );
  }

  async edit(text: string): Promise<string> {
    const { editText } = await import('../../terminal/external-editor.ts');
    if (!this.terminal.active) throw new CairnError('An editor is already open.');
    return this.terminal.lend(() => editText(text, this.controller.cairn.env));
  }

  /** `file` is relative to the session's folder. */
  async editFile(file: string, line: number): Promise<void> {
    const { editFile } = await import('../../terminal/external-editor.ts');
    const { cairn, state } = this.controller;
    const absolute = path.resolve(state.status.folder, file);
    if (!existsSync(absolute)) throw new CairnError(`${file} is not there to open.`);
    await this.terminal.lend(() => editFile(absolute, line, cairn.env));
  }

  private notify(message: string, outOfSight: boolean): void {
    if (outOfSight) this.controller.hint(message);
    const { project, env } = this.controller.cairn;
    const away = outOfSight || !this.focused || performance.now() - this.lastInput > AWAY_MS;
    if (away && project.settings.notify !== false) this.terminal.write(notification(message, env));
  }
}
