import { useMemo, useSyncExternalStore } from 'react';
import { languageCount, onLanguageLoaded } from '../../text/languages.ts';

/** As `useMemo`, for lines that may hold code: they are drawn again when its grammar has loaded. */
export function useHighlighted<Drawn>(draw: () => Drawn, inputs: readonly unknown[]): Drawn {
  const languages = useSyncExternalStore(onLanguageLoaded, languageCount);
  return useMemo(draw, [...inputs, languages]);
}
