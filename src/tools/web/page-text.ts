import { CairnError } from '../../protocol/errors.ts';

const BINARY_TYPE = /^(image\/(?!svg)|audio\/|video\/|font\/|application\/(pdf|zip|gzip|wasm))/i;
const NOT_CONTENT = new Set(['HEAD', 'SCRIPT', 'STYLE', 'NOSCRIPT', 'TEMPLATE', 'SVG', 'IFRAME', 'NAV']);
const SNIFF_BYTES = 2048;

declare global {
  /** The little that is used of the nodes that turndown passes; the DOM's own types are not loaded. */
  interface HTMLElement {
    readonly nodeName: string;
    readonly textContent: string | null;
    getAttribute(name: string): string | null;
  }
}

/** A response's body as text, with HTML turned into Markdown. Throws for one that is not text. */
export async function pageText(bytes: Buffer, contentType: string, url: URL): Promise<string> {
  const { decodeBuffer } = await import('encoding-sniffer');
  const text = decodeBuffer(bytes, {
    transportLayerEncodingLabel: /charset=["']?([\w-]+)/i.exec(contentType)?.[1],
    defaultEncoding: 'utf-8',
    maxBytes: SNIFF_BYTES,
  });
  if (BINARY_TYPE.test(contentType) || text.slice(0, SNIFF_BYTES).includes('\0')) {
    throw new CairnError(`${url.href} is binary (${contentType || 'no type'}), not text. Download it with a command.`);
  }
  const isHtml = contentType ? /html/i.test(contentType) : /^\s*<(!doctype )?html/i.test(text);
  return isHtml ? markdownOf(text, url) : text;
}

async function markdownOf(html: string, base: URL): Promise<string> {
  const { default: Turndown } = await import('turndown');
  const turndown = new Turndown({ headingStyle: 'atx', codeBlockStyle: 'fenced', bulletListMarker: '-' });
  // A model reads this, and `snake\_case` would mislead it.
  turndown.escape = (text: string): string => text;
  const rule = (tags: string[], replacement: (content: string, node: HTMLElement) => string): void => {
    const filter = (node: HTMLElement): boolean => tags.includes(node.nodeName.toUpperCase());
    turndown.addRule(tags.join(), { filter, replacement });
  };
  const link = (label: string, address: string | null): string =>
    address && !/^(#|data:|javascript:)/i.test(address) && URL.canParse(address, base.href)
      ? `[${label}](${new URL(address, base).href})`
      : label;

  rule([...NOT_CONTENT], () => '');
  rule(['TITLE'], (content) => `${content}\n\n`);
  rule(['A'], (content, node) => content.trim() && link(content.trim(), node.getAttribute('href')));
  rule(['IMG'], (_, node) => node.getAttribute('alt') ?? '');
  rule(['PRE'], (_, node) => `\n\n\`\`\`\n${node.textContent?.trimEnd()}\n\`\`\`\n\n`);
  rule(['TH', 'TD'], (content) => ` ${content.trim().replaceAll('\n', ' ')} |`);
  rule(['TR'], (content) => `\n|${content}\n`);
  return turndown.turndown(html);
}
