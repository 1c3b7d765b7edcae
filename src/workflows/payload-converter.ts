import { defaultPayloadConverter, type Payload, type PayloadConverter } from '@temporalio/common';

/**
 * The SDK fails the workflow task, again and again, on a signal whose payload it cannot parse. Here such a payload
 * reads as nothing, and the signal is refused like any other of the wrong shape.
 */
export const payloadConverter: PayloadConverter = {
  toPayload: (value) => defaultPayloadConverter.toPayload(value),
  fromPayload<Value>(payload: Payload): Value {
    try {
      return defaultPayloadConverter.fromPayload(payload);
    } catch {
      return undefined as Value;
    }
  },
};
