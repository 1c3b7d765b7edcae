/** A server that hands each request on to the service's own, so that both transports serve the same tools. */
import {
  LATEST_PROTOCOL_VERSION,
  McpServer,
  ProtocolError,
  type CallToolResult,
  type InitializeResult,
  type ListToolsResult,
} from '@modelcontextprotocol/server';
import type { Client } from '../client/client';
import { Failure, Refusal } from '../errors';

type Answer<Result> = { result: Result } | { error: { code: number; message: string } };

/** It goes the way of any command, so it is tried again under one key while the service restarts. */
async function ask<Result>(client: Client, method: string, params: object = {}): Promise<Result> {
  const reply = await client.call<string | Answer<Result>>('mcp', { jsonrpc: '2.0', id: 1, method, params });
  const answer = typeof reply === 'string' ? answerIn<Result>(reply) : reply;
  if ('error' in answer) throw new ProtocolError(answer.error.code, answer.error.message);
  return answer.result;
}

/** The service's event stream has one message, on one line. */
function answerIn<Result>(stream: string): Answer<Result> {
  const data = stream.split('\n').find((line) => line.startsWith('data: {'));
  if (data === undefined) throw new Failure('the service ended the request without an answer');
  return JSON.parse(data.slice('data: '.length)) as Answer<Result>;
}

export const greet = (client: Client): Promise<InitializeResult> =>
  ask(client, 'initialize', {
    protocolVersion: LATEST_PROTOCOL_VERSION,
    capabilities: {},
    clientInfo: { name: 'sluice mcp', version: '1' },
  });

export function relay(client: Client, { serverInfo, instructions }: InitializeResult): McpServer {
  const mcp = new McpServer(serverInfo, { instructions });
  mcp.server.registerCapabilities({ tools: {} });
  mcp.server.setRequestHandler('tools/list', () => ask<ListToolsResult>(client, 'tools/list'));
  mcp.server.setRequestHandler('tools/call', ({ params }) =>
    ask<CallToolResult>(client, 'tools/call', { name: params.name, arguments: params.arguments }).catch(failed),
  );
  return mcp;
}

function failed(error: unknown): CallToolResult {
  if (!(error instanceof Failure)) throw error;
  // The lines after the first are advice for someone at a terminal.
  const text =
    error instanceof Refusal && error.problem.code !== 'unavailable'
      ? error.message
      : `${error.message.split('\n')[0]}. Tell the user. A change may have been made or not, so look before you repeat it.`;
  return { content: [{ type: 'text', text }], isError: true };
}
