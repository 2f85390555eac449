import type { Display } from './display.ts';

export interface PermissionQuestion {
  kind: 'permission';
  /** "Run this command?" */
  title: string;
  /** Why the gate asks. */
  reason: string;
  tool: string;
  subject: string;
  callId: string;
  preview?: Display;
  /** What the user should know before saying yes. */
  cautions?: string[];
  /** The rules that a remembered yes would save. Empty when this can only be allowed once. */
  rules: string[];
  /** The race attempt that asks. A yes can be for `everyAttempt` that makes the same request. */
  attempt?: string;
  /** The call's place, from 1, among those of one reply that have not run unasked. */
  position?: { index: number; total: number };
}

export interface Confirmation {
  kind: 'confirm';
  title: string;
  reason?: string;
  preview?: Display;
  /** The paths in the preview that the user may have saved while a command ran. An answer can leave them out. */
  setApart?: string[];
  /** The ways of saying yes, each picked by its `key`. The first is what a plain yes means. */
  variants?: Array<{ key: string; label: string }>;
}

/** Something that waits for the user. */
export type Question =
  | PermissionQuestion
  | { kind: 'plan'; plan: string }
  | { kind: 'question'; question: string; options: string[] }
  | Confirmation;

export type Answer =
  /** To a permission or a confirmation. `leaveOut` is among its `setApart`, and `variant` is a key of its `variants`. */
  | { choice: 'yes'; remember?: 'session' | 'project'; leaveOut?: string[]; variant?: string; everyAttempt?: boolean }
  /** To any question. `unattended` means that there was nobody to ask. */
  | { choice: 'no'; feedback?: string; unattended?: boolean }
  /** To a plan; `plan` is the text as the user edited it. */
  | { choice: 'approve'; mode: 'edits' | 'manual'; plan?: string }
  /** To a question. */
  | { choice: 'reply'; text: string };
