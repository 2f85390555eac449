import type { Database } from '../../store/database.ts';
import { ATTEMPT_GROUP } from '../../store/session-info.ts';

export interface Pair {
  green: string;
  red: string;
}

/** The listed sessions that are green or red. Graded attempts at one lesson are a group with no key of their own. */
const LABELLED = `WITH labelled AS (
  SELECT sessions.rowid AS place, id, parent_id, outcome, value AS own_group,
    coalesce(value, iif(outcome_source = 'lesson_evaluate', json_array(project, lesson_id), NULL)) AS attempt_group
  FROM sessions LEFT JOIN session_values ON session_id = id AND key = '${ATTEMPT_GROUP}'
  WHERE outcome IN ('green', 'red') AND NOT hidden
)`;

/** Parent and fork, or forks of one parent. A race's attempts are forks too, but of two races they did different work. */
function branchPairs(db: Database): Pair[] {
  const kinships = ['g.parent_id = r.id', 'r.parent_id = g.id', 'g.parent_id = r.parent_id'];
  const selects = kinships.map(
    (kinship) => `SELECT g.id AS green, r.id AS red FROM labelled g JOIN labelled r ON ${kinship}
       WHERE g.outcome = 'green' AND r.outcome = 'red' AND g.own_group IS NULL AND r.own_group IS NULL`,
  );
  return db.all(`${LABELLED} ${selects.join(' UNION ALL ')}`);
}

/** The fewest pairs that use every attempt. Pairing each with each would let one large group outweigh all the others. */
function attemptPairs(db: Database): Pair[] {
  const idsOf = (outcome: string): string => `group_concat(id ORDER BY place) FILTER (WHERE outcome = '${outcome}')`;
  const groups = db.all<Pair>(
    `${LABELLED} SELECT ${idsOf('green')} AS green, ${idsOf('red')} AS red FROM labelled WHERE attempt_group IS NOT NULL
     GROUP BY attempt_group HAVING green IS NOT NULL AND red IS NOT NULL ORDER BY min(place)`,
  );
  return groups.flatMap((group) => {
    const [greens, reds] = [group.green.split(','), group.red.split(',')];
    return Array.from({ length: Math.max(greens.length, reds.length) }, (_, at) => ({
      green: greens[at % greens.length] ?? '',
      red: reds[at % reds.length] ?? '',
    }));
  });
}

/** The ids of green and red sessions that were given the same work, each pair once. */
export function opposedSessions(db: Database): Pair[] {
  const pairs = [...branchPairs(db), ...attemptPairs(db)];
  return [...new Map(pairs.map((pair) => [pair.green + pair.red, pair])).values()];
}
