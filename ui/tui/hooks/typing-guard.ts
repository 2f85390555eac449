import { useContext, useLayoutEffect, useMemo, useState } from 'react';
import type { InputEvent } from '../../terminal/input.ts';
import { InputContext } from './input.ts';

/** Longer than the delay before a held key starts to repeat. */
export const PAUSE_MS = 700;

/** Watches the keys, to tell typing and repeats from answers. Times are in milliseconds. */
export class KeyWatch {
  private last: { key: string; at: number; answering?: string } | undefined;

  /** How much longer the pause has to last. */
  remaining(now: number): number {
    return this.last ? Math.max(0, this.last.at + PAUSE_MS - now) : 0;
  }

  /**
   * Notes an event; `answering` is the question that has the keys, if one does. Returns true for a repeat of the key
   * that answered an earlier question, which must go nowhere.
   */
  see(event: InputEvent, now: number, answering: string | undefined): boolean {
    if (event.type === 'mouse' || event.type === 'focus') return false;
    const key = event.type === 'key' ? event.name : event.type === 'text' ? event.text : 'paste';
    const { last } = this;
    const answered = last?.answering !== undefined && last.answering !== answering;
    // Ctrl+C is never held back, so that there is always a way out.
    const repeats = answered && last.key === key && key !== 'ctrl+c' && this.remaining(now) > 0;
    this.last = { key, at: now, answering: repeats ? last.answering : answering };
    return repeats;
  }
}

/**
 * Keeps keys that were meant for something else from answering a question. Call it once, in a component that is always
 * mounted, with the id of the open question. It returns true until there has been a pause in typing:
 *
 *     const waiting = useTypingGuard(open?.id);
 *     {open && <QuestionDialog key={open.id} waiting={waiting} … />}
 *     <Composer active={!open || waiting} … />
 */
export function useTypingGuard(questionId: string | undefined): boolean {
  const handlers = useContext(InputContext);
  const [watch] = useState(() => new KeyWatch());
  const [pausedFor, setPausedFor] = useState<object>();
  // One object for each time that a question comes into view in the middle of typing.
  const interruption = useMemo(
    () => (questionId !== undefined && watch.remaining(performance.now()) > 0 ? {} : undefined),
    [questionId, watch],
  );
  const waiting = interruption !== undefined && pausedFor !== interruption;

  // The highest rank sees each event before any dialog or the composer can consume it.
  useLayoutEffect(
    () =>
      handlers.add(Number.MAX_SAFE_INTEGER, (event) =>
        watch.see(event, performance.now(), waiting ? undefined : questionId),
      ),
    [handlers, watch, waiting, questionId],
  );

  useLayoutEffect(() => {
    if (!waiting) return;
    let timer: NodeJS.Timeout;
    const wait = (): void => {
      const remaining = watch.remaining(performance.now());
      // A second, short wait lets keys be read that arrived while the process was busy.
      timer = remaining > 0 ? setTimeout(wait, remaining) : setTimeout(finish, 10);
    };
    const finish = (): void => (watch.remaining(performance.now()) > 0 ? wait() : setPausedFor(interruption));
    wait();
    return () => clearTimeout(timer);
  }, [watch, waiting, interruption]);

  return waiting;
}
