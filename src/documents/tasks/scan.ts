/** Finds the boxes that are tasks, each with what stands under it. */
import { LIMITS } from '../../domain/limits';
import { isUnder, type Block, type Heading } from '../markdown/blocks';
import { isBox, withoutCheckbox } from '../markdown/checkbox';
import { plain } from '../markdown/inline';
import type { Outline } from '../outline';
import { openingId, seriesOf } from './ids';
import { fieldOf, isLabel } from './labels';
import { isCriteriaSection, namesCriteria } from './vocabulary';

export interface Box {
  block: Block;
  heading?: Heading;
  parent?: Box;
  /** The blocks under it that are neither tasks nor under another task. */
  under: Block[];
  criteria: string[];
}

/** A label of criteria, which holds for the list that follows it. */
interface CriteriaLabel {
  owner?: Box;
  /** The least indentation of that list. */
  indent: number;
  begun: boolean;
}

/** Stops one box past the limit. */
export function scanBoxes({ blocks, title }: Outline): Box[] {
  const scanner = new Scanner(title);
  for (const block of blocks) {
    scanner.read(block);
    if (scanner.boxes.length > LIMITS.planTasks) break;
  }
  return scanner.boxes;
}

class Scanner {
  readonly boxes: Box[] = [];
  private readonly ids = new Set<string>();
  private heading?: Heading;
  private criteriaHeading?: Heading;
  private label?: CriteriaLabel;
  private open?: Box;
  private previousEnd = 0;

  constructor(private readonly title?: Heading) {}

  read(block: Block): void {
    if (block.kind === 'heading') this.enter(block);
    else if (!this.criteriaHeading) this.place(block);
    this.previousEnd = block.end;
  }

  private enter(heading: Heading): void {
    this.heading = heading;
    this.open = this.label = undefined;
    if (this.criteriaHeading && heading.level > this.criteriaHeading.level) return;
    const names = heading !== this.title && namesCriteria(plain(heading.text));
    this.criteriaHeading = names ? heading : undefined;
  }

  private place(block: Block): void {
    const runsOn = block.kind === 'text' && block.start === this.previousEnd;
    while (this.open && !runsOn && !isUnder(block, this.open.block)) this.open = this.open.parent;
    if (this.label && this.endsLabel(this.label, block)) this.label = undefined;
    const text = withoutCheckbox(block.text);
    if (this.label && block.kind === 'item') {
      this.label.indent = this.label.begun ? this.label.indent : block.indent;
      this.label.begun = true;
      this.label.owner?.criteria.push(text);
    } else if (!this.opensLabel(block, text) && isBox(block) && text !== '') {
      this.add(block, text);
      return;
    }
    this.open?.under.push(block);
  }

  private add(block: Block, text: string): void {
    this.open = { block, heading: this.heading, parent: this.open, under: [], criteria: [] };
    this.boxes.push(this.open);
    const id = openingId(plain(text))?.id;
    if (id) this.ids.add(id);
  }

  private opensLabel(block: Block, text: string): boolean {
    if (block.kind !== 'text' && block.kind !== 'item') return false;
    const { name, value } = fieldOf(text);
    if (!namesCriteria(name)) return false;
    // "Review the acceptance criteria" is work to do, in a box or out of one.
    const labelled = !isBox(block) && (text.includes(':') || isLabel(text));
    if (!labelled && (value !== '' || !isCriteriaSection(name))) return false;
    if (value !== '') this.open?.criteria.push(value);
    // A label that has its say on its own line holds only for what is indented under it.
    this.label = { owner: this.open, indent: block.indent + (value === '' ? 0 : 1), begun: false };
    return true;
  }

  private endsLabel({ indent, begun }: CriteriaLabel, block: Block): boolean {
    if (block.indent < indent) return true;
    if (block.kind !== 'item') return begun ? block.indent === indent : isLabel(block.text);
    return begun && block.indent === indent && isBox(block) && this.resumesTasks(block);
  }

  /** Criteria and the tasks after them may be one list to Markdown. The next task's id tells them apart. */
  private resumesTasks(block: Block): boolean {
    const id = openingId(plain(withoutCheckbox(block.text)))?.id;
    if (id === undefined || this.ids.has(id)) return false;
    const [first = 'T'] = this.ids;
    return seriesOf(id) === seriesOf(first) && (seriesOf(id) !== '' || block.start > this.previousEnd);
  }
}
