import type { JobInfo } from '../../protocol/events.ts';

/** The end of a job's output as plain text, with keys masked. */
export interface JobView {
  text: string;
  /** Set while `text` is a full-screen program's screen. It counts from 1. */
  cursorRow?: number;
}

/** A session's jobs, as its user handles them. None of this asks, and the model's unread output stays unread. */
export interface SessionJobs {
  /** Oldest first, with those that have ended. */
  list(): JobInfo[];
  view(id: string): JobView;
  /** Types into a job that has a terminal. The keys are not stored. */
  type(id: string, keys: string): void;
  stop(id: string): Promise<void>;
  /** Turns the commands that are being waited for into jobs. Empty when there is none. */
  moveToBackground(): JobInfo[];
}
