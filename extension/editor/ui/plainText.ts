// Words from a script or a model must stay words in the parts of the editor that read markup.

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
