export { type Moment, NOW, type PastEntry } from './moment.ts';
