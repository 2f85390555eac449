import fuzzysort from 'fuzzysort';

export interface Match<Item> {
  item: Item;
  /** Where the query's characters were found in the item's name. */
  indexes: readonly number[];
}

/** The items whose name holds the query's characters in order, best first; all of them for an empty query. */
export function fuzzyFilter<Item>(
  query: string,
  items: readonly Item[],
  nameOf: (item: Item) => string,
): Match<Item>[] {
  if (!query.trim()) return items.map((item) => ({ item, indexes: [] }));
  const results = fuzzysort.go(query, items, { key: nameOf, limit: 0, threshold: 0 });
  const matches = results.map((result) => ({ item: result.obj, indexes: result.indexes }));
  // Its cache of every name that it has seen has no bound.
  fuzzysort.cleanup();
  return matches;
}
