/** The start of a text, on one line. */
export function excerpt(text: string, length = 160): string {
  const start = text.slice(0, length).replace(/\s+/g, " ").trim();
  return text.length > length ? `${start}…` : start;
}
