/** Giving a command, and waiting for its verdict. */
import { useMutation, type UseMutationResult } from '@tanstack/react-query';
import { useRef } from 'react';
import { noticeSignOut } from './cache';
import { get, Refusal, send } from './http';
import { readAgain } from './live';
import { useBase } from './reading';
import type { Problem } from './types';

const VERDICT_PAUSE_MS = 1000;

export interface Command {
  route: string;
  method?: 'POST' | 'PUT' | 'PATCH' | 'DELETE';
  body?: object | string;
}

export interface Made {
  id?: string;
}

type Verdict = { status: 'pending' } | { status: 'applied'; record: Made } | { status: 'refused'; problem: Problem };

async function verdictAt(location: string): Promise<Made> {
  await new Promise((resolve) => setTimeout(resolve, VERDICT_PAUSE_MS));
  const verdict = await get<Verdict>(location);
  if (verdict.status === 'refused') throw new Refusal(verdict.problem);
  return verdict.status === 'applied' ? verdict.record : verdictAt(location);
}

/** `crypto.randomUUID` is missing from a page on plain HTTP. */
const newKey = (): string => crypto.getRandomValues(new Uint32Array(4)).join('-');

/** A command that got no verdict keeps its key, so that to give it again cannot do it twice. */
export function useGiving(): UseMutationResult<Made, Refusal, Command> {
  const base = useBase();
  const unsettled = useRef<{ command: string; key: string }>(undefined);
  return useMutation({
    async mutationFn({ route, method = 'POST', body }: Command) {
      const command = JSON.stringify([route, body]);
      if (unsettled.current?.command !== command) unsettled.current = { command, key: newKey() };
      const response = await send(base + route, { method, body, key: unsettled.current.key });
      const location = response.status === 202 ? response.headers.get('Location') : null;
      return location === null ? (response.json() as Promise<Made>) : verdictAt(location);
    },
    onSettled(_made, refusal) {
      if (!refusal?.isPassing) unsettled.current = undefined;
      noticeSignOut(refusal);
      readAgain();
    },
  });
}
