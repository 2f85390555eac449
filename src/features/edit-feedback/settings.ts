import * as z from 'zod';

const languageServer = z.object({
  command: z.string().min(1),
  args: z.array(z.string()).optional(),
  /** Globs of the files that it checks. An empty list turns it off. */
  files: z.array(z.string().min(1)),
});

export const editFeedbackSettings = z.object({
  /** False leaves out the built-in check of an edit's syntax. */
  syntaxCheck: z.boolean().optional(),
  languageServers: z.record(z.string(), languageServer).optional(),
});

export type LanguageServerSettings = z.infer<typeof languageServer>;
export type EditFeedbackSettings = z.infer<typeof editFeedbackSettings>;
