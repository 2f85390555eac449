import { Box } from 'ink';
import type { ReactNode } from 'react';
import type { List } from '../hooks/list.ts';
import { useScreen } from '../hooks/screen.ts';
import { BoldContext, Label } from './label.tsx';

export interface SelectProps<Item> {
  /** From `useList`, which keeps the selection and takes the keys. */
  list: List<Item>;
  /** Keeps this many rows however few items there are. */
  height?: number;
  pointer?: string;
  /** Puts the first item at the bottom. */
  reversed?: boolean;
  /** Shown when there is no item. */
  empty?: string;
  /** Draws an item, on one row. */
  children(item: Item): ReactNode;
}

/** The items of a list that are in view, with one of them selected. */
export function Select<Item>({ list, height, pointer, reversed, empty, children }: SelectProps<Item>): ReactNode {
  return (
    <Box height={height} flexShrink={0} flexDirection={reversed ? 'column-reverse' : 'column'}>
      {list.visible.map(({ item, index, selected }) => (
        <SelectRow key={index} selected={selected} pointer={pointer}>
          {children(item)}
        </SelectRow>
      ))}
      {empty && list.visible.length === 0 && (
        <SelectRow selected={false}>
          <Label color="faint">{empty}</Label>
        </SelectRow>
      )}
    </Box>
  );
}

/** The selected row has a band, or is bold where there are too few colours. Its pointer needs no colour at all. */
export function SelectRow({
  selected,
  pointer = '›',
  children,
}: {
  selected: boolean;
  pointer?: string;
  children: ReactNode;
}): ReactNode {
  const band = useScreen().theme.selectedBackground;
  return (
    <BoldContext value={selected && !band}>
      <Box height={1} flexShrink={0} backgroundColor={selected ? band : undefined}>
        <Box width={2} flexShrink={0}>
          {selected && <Label color="accent">{pointer}</Label>}
        </Box>
        {children}
      </Box>
    </BoldContext>
  );
}
