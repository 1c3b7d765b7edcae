import { nodeCommand } from '../../process/programs';

/** A shell command for after each tool call. An agent that is deep in its work forgets to look at the control file. */
export const CONTROL_HOOK = nodeCommand(require.resolve('./show-control'));
