import { onTestFinished } from 'vitest';
import { createTheme } from '../../ui/text/theme.ts';
import { stripStyles } from '../../ui/text/width.ts';
import { InputContext, InputHandlers } from '../../ui/tui/hooks/input.ts';
import { ScreenContext } from '../../ui/tui/hooks/screen.ts';
import { InkRenderer } from '../../ui/tui/ink-renderer.tsx';
import { createKeymap } from '../../ui/tui/input/keymap.ts';

/** Draws a component as the screen would, and takes decoded input. `depth` is the theme's bits of colour. */
export function mount(component, columns, depth = 0) {
  const handlers = new InputHandlers();
  const screen = { theme: createTheme('dark', depth), keymap: createKeymap(), columns, rows: 40 };
  const root = (
    <InputContext value={handlers}>
      <ScreenContext value={screen}>{component}</ScreenContext>
    </InputContext>
  );
  const ink = new InkRenderer(root, screen, depth, () => {});
  onTestFinished(() => ink.unmount());
  const rows = () => ink.frame().rows.map((row) => stripStyles(row).trimEnd());
  const send = (event) => {
    handlers.dispatch(event);
    ink.flush();
  };
  return {
    rows,
    text: () => rows().join('\n'),
    /** With its styles. */
    raw: () => ink.frame().rows.join('\n'),
    /** For a test that mounts many. */
    unmount: () => ink.unmount(),
    cursor: () => ink.frame().cursor,
    paste: (text) => send({ type: 'paste', text }),
    press(...names) {
      for (const name of names) send([...name].length === 1 ? { type: 'text', text: name } : { type: 'key', name });
    },
  };
}
