import { DefaultLogger, NativeConnection, Runtime, Worker } from '@temporalio/worker';

async function work(address: string | undefined): Promise<void> {
  Runtime.install({ logger: new DefaultLogger('ERROR') });
  const connection = await NativeConnection.connect({ address });
  const worker = await Worker.create({
    connection,
    taskQueue: 'bare',
    workflowsPath: require.resolve('./bare-workflow'),
  });
  await worker.run();
}

void work(process.argv[2]);
