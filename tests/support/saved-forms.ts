const crlf = (text) => text.replaceAll('\n', '\r\n');

/** The ways in which editors save the same text. */
export const SAVED_FORMS = [
  (text) => text,
  (text) => `\ufeff${text}`,
  crlf,
  (text) => Buffer.from(`\ufeff${crlf(text)}`, 'utf16le'),
  (text) => Buffer.from(`\ufeff${text}`, 'utf16le').swap16(),
];
