import path from 'node:path';
import { bundleWorkflowCode, DefaultLogger } from '@temporalio/worker';

/** In the sandbox, each use of a global is a call into Node. These are the ones that the SDK does not replace. */
const BUILT_INS = 'const { Array, JSON, Map, Number, Object, RegExp, Set, String, Symbol, Uint8Array } = globalThis;';

/** For its query `__stack_trace`, the SDK takes and maps a stack at every promise, at a cost for each frame. */
const SHORT_STACKS = 'Error.stackTraceLimit = 3;';

/** Bundles the workflows of a compiled tree. */
export async function workflowBundle(dist: string): Promise<string> {
  const inTree = (file: string): string => require.resolve(path.join(dist, file));
  const { code } = await bundleWorkflowCode({
    workflowsPath: inTree('workflows'),
    payloadConverterPath: inTree('workflows/payload-converter'),
    workflowInterceptorModules: [inTree('workflows/interceptors')],
    // These hold no state, so all cached workflows can share one copy.
    preloadModules: [
      'workflows/shell/validators',
      'domain/demand/rules',
      'domain/delivery/rules',
      'domain/run/rules',
      'domain/board/rules',
      'domain/board/queries',
    ].map(inTree),
    logger: new DefaultLogger('ERROR'),
  });
  // On the first line, so that the source map still holds.
  return BUILT_INS + SHORT_STACKS + code;
}
