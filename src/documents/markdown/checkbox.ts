import type { Block } from './blocks';

/** `[ ]`, `[x]`, `[-]` or `[~]`, with Kiro's star of an optional task and the escapes that formatters add. */
const CHECKBOX = /^\\?\[ ?([xX✓✔✅~/-]?) ?\\?\](?!\()(?:\\?\*(?=[\s\d]))?:?/u;

export const isBox = (block: Block): boolean => block.kind === 'item' && CHECKBOX.test(block.text);

export const isChecked = (text: string): boolean => /[xX✓✔✅]/u.test(CHECKBOX.exec(text)?.[1] ?? '');

export const withoutCheckbox = (text: string): string => text.replace(CHECKBOX, '').trim();
