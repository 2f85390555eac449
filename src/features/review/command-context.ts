import type { CommandContext } from '../../protocol/command.ts';
import type { FileDiff } from '../../protocol/display.ts';
import type { FeatureContext } from '../context.ts';
import type { LiveReview } from './live-review.ts';

export interface ReviewContext extends CommandContext {
  feature: FeatureContext;
  review(): Promise<LiveReview>;
  sessionDiff(): Promise<FileDiff[]>;
}
