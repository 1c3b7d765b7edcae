import { collectDefaultMetrics, Registry } from 'prom-client';

/** One for a process, whichever halves it runs. */
export function createRegistry(): Registry {
  const register = new Registry();
  // At the default of 10 ms, an idle process would wake a hundred times a second.
  collectDefaultMetrics({ register, eventLoopMonitoringPrecision: 100 });
  return register;
}
