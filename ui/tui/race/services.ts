import type { FileDiff } from '../../../src/index.ts';
import type { Actions } from '../state/actions.ts';
import type { Controller } from '../state/controller.ts';
import { Transcript } from '../transcript/transcript.ts';

/** What the race's screens ask of the engine. Attempts are named by their sessions' ids. */
export interface RaceServices {
  /** Its own part of the conversation, which follows its events until `stop` is called. */
  watch(id: string, onChange: () => void): { transcript: Transcript; stop(): void };
  diff(id: string): Promise<FileDiff[]>;
  stop(id: string): void;
  apply(number: number): void;
  /** Puts a race that has ended away. */
  dismiss(): void;
}

export function createRaceServices(controller: Controller, actions: Actions): RaceServices {
  const { cairn } = controller;
  return {
    watch(id, onChange) {
      const { session, screen } = controller;
      const entries = cairn.sessions.entries(id);
      const own = entries.slice(entries.findLastIndex(({ entry }) => entry.role === 'user'));
      const before = (end: number = Number.POSITIVE_INFINITY, limit: number): typeof own =>
        own.filter(({ seq }) => seq < end).slice(-limit);
      const transcript = new Transcript(
        { before, toolInfo: (name) => session.toolInfo(name) },
        { expandKey: screen.getState().keymap.label('expand') },
      );
      const stop = cairn.liveSession(id)?.subscribe((event) => {
        transcript.apply(event);
        onChange();
      });
      return { transcript, stop: () => stop?.() };
    },
    diff: (id) => controller.session.attemptDiff(id),
    stop: (id) => cairn.liveSession(id)?.send({ type: 'interrupt' }),
    apply: (number) => actions.run(`/apply ${number}`),
    dismiss() {
      const { race } = controller.state;
      controller.view.update({ race: undefined });
      if (race) controller.notice(`${race.verdict ?? ''} Nothing was applied. /race shows the attempts again.`.trim());
    },
  };
}
