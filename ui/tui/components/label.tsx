import { Text } from 'ink';
import { Children, createContext, type ReactNode, useContext } from 'react';
import type { ColorName } from '../../text/theme.ts';
import { graphemes } from '../../text/width.ts';
import { useScreen } from '../hooks/screen.ts';

export interface LabelProps {
  color?: ColorName;
  bold?: boolean;
  /** Which end gives way to an ellipsis. */
  cut?: 'start' | 'end';
  /** Outside text must have been through `sanitizeLine`. */
  children?: ReactNode;
}

/** No more of a text is handed to Ink, which takes seconds to measure a long one. No screen is this wide. */
export const LONGEST_LABEL = 600;

function clip(child: ReactNode, cut: LabelProps['cut']): ReactNode {
  if (typeof child !== 'string') return child;
  return cut === 'start' ? child.slice(-LONGEST_LABEL) : child.slice(0, LONGEST_LABEL);
}

/** Makes every label under it bold. */
export const BoldContext = createContext(false);

/** One line of text in a colour of the theme, cut to fit. Labels nest. */
export function Label({ color, bold, cut = 'end', children }: LabelProps): ReactNode {
  const { theme } = useScreen();
  const inheritsBold = useContext(BoldContext);
  return (
    <Text color={color && theme.color(color)} bold={bold || inheritsBold} wrap={`truncate-${cut}`}>
      {Children.map(children, (child) => clip(child, cut))}
    </Text>
  );
}

/** Inside a label: a text whose characters at `indexes` matched a search. */
export function Matched({ text, indexes }: { text: string; indexes: readonly number[] }): ReactNode {
  const shown = text.slice(0, LONGEST_LABEL);
  if (indexes.length === 0) return shown;
  let end = 0;
  return graphemes(shown).map((grapheme) => {
    const start = end;
    end += grapheme.length;
    return indexes.includes(start) ? (
      <Label key={start} color="accent" bold>
        {grapheme}
      </Label>
    ) : (
      grapheme
    );
  });
}
