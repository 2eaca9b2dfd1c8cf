/** The text, with the line end that most of `model`'s lines have. A model of one line changes nothing. */
export function withLineEndsOf(model: string, text: string): string {
  const all = model.split("\n").length - 1;
  if (all === 0) return text;
  const windows = model.split("\r\n").length - 1;
  return text.replace(/\r?\n/g, windows * 2 > all ? "\r\n" : "\n");
}

export function withUnixLineEnds(text: string): string {
  return text.replaceAll("\r\n", "\n");
}
