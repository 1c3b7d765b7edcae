import path from 'node:path';
import { bundleWorkflowCode, DefaultLogger } from '@temporalio/worker';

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
  return code;
}
