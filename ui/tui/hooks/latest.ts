import { type RefObject, useRef } from 'react';

/**
 * A ref to what the last render was given. It is set while rendering, since a layout effect would make Ink draw its
 * frame again. That is safe because Ink renders synchronously, and never abandons a render.
 */
export function useLatest<Value>(value: Value): RefObject<Value> {
  const latest = useRef(value);
  latest.current = value;
  return latest;
}
