// Words from a script or a model must stay words in the parts of the editor that read markup.

export function oneLine(text: string, limit = 200): string {
  const line = text
    .slice(0, limit * 4)
    .replace(/\s+/g, " ")
    .trim();
  const characters = [...line];
  return characters.length > limit || text.length > limit * 4
    ? `${characters.slice(0, limit).join("")}…`
    : line;
}

/** A notification turns `[label](command:…)` into a link that runs the command. */
export function withoutLinks(text: string): string {
  return text.replaceAll("](", "]\u200b(");
}

/** A quick-pick or the status bar turns `$(name)` into an icon. */
export function withoutIcons(text: string): string {
  return text.replaceAll("$(", "$\u200b(");
}

/** Spells out characters that could hide or reorder part of a command. */
export function revealed(text: string): string {
  return text.replace(
    /(?![\t\n])[\p{Cc}\p{Cf}]/gu,
    (hidden) => `\\u{${hidden.codePointAt(0)!.toString(16)}}`,
  );
}
