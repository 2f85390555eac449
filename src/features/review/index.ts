import { bindCommands } from '../../protocol/command.ts';
import type { Extension } from '../../protocol/extension.ts';
import type { FeatureContext } from '../context.ts';
import { recordedFiles, type UndoParts } from '../undo/index.ts';
import type { Review } from './api.ts';
import { reviewCommands } from './commands.ts';
import type { LiveReview } from './live-review.ts';

export * from './api.ts';

export interface ReviewFeature extends Extension {
  review(): Promise<Review>;
}

export function openReview(context: FeatureContext, undo: UndoParts): ReviewFeature {
  let loading: Promise<LiveReview> | undefined;
  const review = (): Promise<LiveReview> => {
    loading ??= import('./live-review.ts').then(
      async ({ LiveReview }) => new LiveReview(context, await recordedFiles(undo)),
    );
    return loading;
  };
  let changed: string[] = [];
  /** Tells the transcript what each command changed. */
  const watching: Extension = {
    async aroundCall(call, run) {
      if (call.readOnly || call.touches.command === undefined) return run();
      const earlier = changed;
      const result = await run();
      const paths = changed;
      return paths === earlier ? result : { ...result, changed: await (await review()).lastChanges(paths) };
    },
  };
  return {
    ...watching,
    forSubAgent: () => watching,
    onEvent(event) {
      if (event.type === 'files_changed') changed = event.paths;
    },
    review,
    commands: bindCommands(reviewCommands, { feature: context, review, sessionDiff: undo.sessionDiff }),
  };
}
