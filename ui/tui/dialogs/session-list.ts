import { useEffect, useLayoutEffect, useRef, useState } from 'react';
import type { SessionInfo } from '../../../src/index.ts';
import { messageOf } from '../../../src/index.ts';
import { type List, useList } from '../hooks/list.ts';
import type { SessionCatalog } from './session-catalog.ts';
import { forkTree, type SessionRow } from './session-row.tsx';

const PAGE = 200;
/** A search waits for a gap between keys, and the search by meaning, which makes a request, for a longer one. */
const SEARCH_DELAY_MS = 60;
const MEANING_DELAY_MS = 300;

interface Query {
  text: string;
  everywhere: boolean;
}

interface Listing extends Query {
  rows: SessionRow[];
  limit: number;
  /** The row of the newest session, or of the best match. */
  first: number;
  /** Whether the matches by meaning are in. */
  fused?: boolean;
  /** Why the sessions could not be read. */
  failure?: string;
}

interface SessionList extends Pick<Listing, 'failure'> {
  list: List<SessionRow>;
  /** "3 of 200+". */
  position: string;
  /** The selected session, even if the search has not yet caught up with the typing. */
  chosen(): SessionInfo | undefined;
  reload(): void;
}

function load(catalog: SessionCatalog, { text, everywhere }: Query, limit: number): Listing {
  try {
    const found = catalog.find({ text, everywhere, limit });
    const rows = text ? found.map((info) => ({ info, branch: '' })) : forkTree(found);
    return { text, everywhere, rows, limit, first: rows.findIndex(({ info }) => info === found[0]) };
  } catch (error) {
    return { text, everywhere, rows: [], limit, first: 0, failure: messageOf(error) };
  }
}

/** The sessions that match, read a page at a time as the selection nears the end. */
export function useSessionList(catalog: SessionCatalog, { text, everywhere }: Query, height: number): SessionList {
  const [listing, setListing] = useState(() => load(catalog, { text, everywhere }, PAGE));
  const { rows, limit } = listing;
  const list = useList(rows, height, { resetOn: `${listing.everywhere} ${listing.text}`, initial: listing.first });
  const stale = listing.text !== text || listing.everywhere !== everywhere;
  const more = rows.length === limit;

  /** The selection stays on its session, so that Enter never opens one that has only just arrived. */
  function replace(next: Listing): void {
    const row = next.rows.findIndex(({ info }) => info.id === list.current?.info.id);
    setListing(next);
    if (row >= 0) list.select(row);
  }

  const reload = (size: number): void => replace(load(catalog, listing, size));
  const latestReplace = useRef(replace);
  latestReplace.current = replace;

  useEffect(() => {
    if (stale || !listing.text || listing.fused || !catalog.searchesByMeaning()) return;
    const controller = new AbortController();
    const timer = setTimeout(async () => {
      // Whatever goes wrong, the keyword matches are on show.
      const found = await catalog.findByMeaning(listing, controller.signal).catch(() => undefined);
      if (!found || controller.signal.aborted) return;
      const fused = found.map((info) => ({ info, branch: '' }));
      latestReplace.current({ ...listing, rows: fused, first: 0, fused: true });
    }, MEANING_DELAY_MS);
    return () => {
      clearTimeout(timer);
      controller.abort();
    };
  }, [catalog, stale, listing]);

  useEffect(() => {
    if (!stale) return;
    const timer = setTimeout(() => setListing(load(catalog, { text, everywhere }, PAGE)), SEARCH_DELAY_MS);
    return () => clearTimeout(timer);
  }, [catalog, stale, text, everywhere]);

  useLayoutEffect(() => {
    if (more && list.index + height >= rows.length) reload(limit + PAGE);
  });

  return {
    list,
    failure: listing.failure,
    position: list.position && list.position + (more ? '+' : ''),
    reload: (): void => reload(limit),
    chosen(): SessionInfo | undefined {
      if (!stale) return list.current?.info;
      const fresh = load(catalog, { text, everywhere }, PAGE);
      setListing(fresh);
      return fresh.rows[fresh.first]?.info;
    },
  };
}
