import * as z from 'zod';
import type { RaceEvent } from '../../protocol/verdicts/race.ts';
import type { StoredSession } from '../../store/stored-session.ts';

const KEY = 'race';
/** It was typed when it was written, as a session's entries are. */
const lastRaceSchema = z.object({ event: z.custom<RaceEvent>(), from: z.number() });

/** `from` is the first entry of each attempt that is its own. */
export type LastRace = z.infer<typeof lastRaceSchema>;

export const lastRace = (session: StoredSession): LastRace | undefined => session.get(KEY, lastRaceSchema);

export const saveRace = (session: StoredSession, race: LastRace): void => session.set(KEY, race);
