/** Shortens a text to at most `chars` characters, never in the middle of one. */
export function clip(text: string, chars: number): string {
  if (text.length <= chars) return text;
  const characters = Array.from(text);
  return characters.length <= chars ? text : `${characters.slice(0, chars - 1).join('')}…`;
}

/** `a, b or c` */
export function either(words: readonly string[]): string {
  return words.length < 2 ? words.join('') : `${words.slice(0, -1).join(', ')} or ${words.at(-1)}`;
}
