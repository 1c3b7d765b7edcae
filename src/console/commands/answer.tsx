import type { ReactNode } from 'react';
import type { RunBodies } from '../api/types';
import { Reply, type Choice } from './reply';

interface AnswerProps {
  run: string;
  question: number;
  isYesNo?: boolean;
  isOffered: boolean;
  onDone?: () => void;
}

/** To an agent's question. Words typed beside a Yes or a No go with it. */
export function Answer({ run, question, isYesNo, isOffered, onDone }: AnswerProps): ReactNode {
  const route = `/runs/${run}/answer`;
  const choice = (label: string, answerOf: (text: string) => string | boolean): Choice => ({
    label,
    command: (text) => ({ route, body: { question, answer: answerOf(text) } satisfies RunBodies['answer'] }),
  });
  const yesAndNo = ['Yes', 'No'].map((word) =>
    choice(word, (text) => (text.trim() === '' ? word === 'Yes' : `${word}. ${text}`)),
  );
  const choices = [...(isYesNo ? yesAndNo : []), choice('Answer', String)];
  return <Reply name={`${route}/${question}`} label="Your answer" choices={isOffered ? choices : []} onDone={onDone} />;
}
