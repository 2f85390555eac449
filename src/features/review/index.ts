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
  return {
    review,
    commands: bindCommands(reviewCommands, { feature: context, review, sessionDiff: undo.sessionDiff }),
  };
}
