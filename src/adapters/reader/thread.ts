import { parentPort, workerData } from 'node:worker_threads';
import { perform, type Job } from './readings';

parentPort?.postMessage(perform(workerData as Job));
