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
  const first = lineAt(start);
  const textFollows = first.includes('-->') && !first.endsWith('-->');
  if (!first.startsWith('<!--') || textFollows) return false;
  let last = start;
  while (!silent && last < end - 1 && !lineAt(last).includes('-->')) last += 1;
  if (!silent) state.line = last + 1;
  return true;
}

/** Ends a quote at the first line without `>`. Looking further takes the library quadratic time. */
const endOfQuote = (state: StateBlock, _start: number, _end: number, silent: boolean): boolean =>
  silent && state.parentType === 'blockquote';

// Without `reference`, `- [x]: done` stays a box instead of defining a link.
const parser = new MarkdownIt().disable('reference');
parser.block.ruler.before('table', 'overflow', overflow);
parser.block.ruler.before('table', 'comment', comment, { alt: ['paragraph', 'blockquote'] });
parser.block.ruler.push('end_of_quote', endOfQuote, { alt: ['blockquote'] });

// Each level of nesting is one more pass over a run of `[`.
const inlineParser = new MarkdownIt({ maxNesting: 4 });

export function blockTokens(text: string): Token[] {
  const tokens: Token[] = [];
  parser.block.parse(text, parser, {}, tokens);
  return tokens;
}

export function inlineTokens(text: string): Token[] {
  const tokens: Token[] = [];
  inlineParser.inline.parse(text, inlineParser, {}, tokens);
  return tokens;
}
