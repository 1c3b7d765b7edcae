/** markdown-it, set up to give block tokens only. Inline text is parsed where it is needed. */
import MarkdownIt, { type StateBlock, type Token } from 'markdown-it';

/** A short row is padded to its header's width, so a small text can ask for gigabytes of empty cells. */
const MOST_TOKENS = 1_500_000;

function overflow(state: StateBlock, start: number, end: number): boolean {
  if (state.tokens.length < MOST_TOKENS) return false;
  state.push('overflow', '', 0).map = [start, end];
  state.line = end;
  return true;
}

/** The only HTML that hides text. The library's own rule lets a `<details>` swallow the headings after it. */
function comment(state: StateBlock, start: number, end: number, silent: boolean): boolean {
  const lineAt = (line: number): string => state.src.slice(state.bMarks[line], state.eMarks[line]).trim();
  if (!lineAt(start).startsWith('<!--')) return false;
  let last = start;
  while (!silent && last < end - 1 && !lineAt(last).includes('-->')) last += 1;
  if (!silent) state.line = last + 1;
  return true;
}

// Without `reference`, `- [x]: done` stays a box instead of defining a link.
const parser = new MarkdownIt().disable('reference');
parser.block.ruler.before('table', 'overflow', overflow);
parser.block.ruler.before('table', 'comment', comment, { alt: ['paragraph', 'blockquote'] });

export function blockTokens(text: string): Token[] {
  const tokens: Token[] = [];
  parser.block.parse(text, parser, {}, tokens);
  return tokens;
}

export function inlineTokens(text: string): Token[] {
  const tokens: Token[] = [];
  parser.inline.parse(text, parser, {}, tokens);
  return tokens;
}
