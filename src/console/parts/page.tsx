import { ArrowUpRight } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { useProject } from '../shell/project';
import { inWords } from './words';

interface PageProps {
  title: string;
  /** The section that a record is in. */
  under?: string;
  /** Its id in Temporal. A list links to the list of workflows. */
  workflow?: string;
  facts?: ReactNode;
  actions?: ReactNode;
  isWide?: boolean;
  children: ReactNode;
}

export function Page({ title, under, workflow = '', facts, actions, isWide, children }: PageProps): ReactNode {
  const { name, workflows_url } = useProject();
  return (
    <div className={isWide ? 'page wide' : 'page'}>
      <title>{`${title} · ${name} · Sluice`}</title>
      <div className="crumbs">
        {under === undefined ? <span>{name}</span> : <Link href={`/${under}`}>{inWords(under)}</Link>}
        {workflows_url !== undefined && (
          <Outside href={`${workflows_url}/${encodeURIComponent(workflow)}`}>Temporal</Outside>
        )}
      </div>
      <div className="head">
        <div>
          <h1>{title}</h1>
          {facts && <div className="line">{facts}</div>}
        </div>
        {actions}
      </div>
      {children}
    </div>
  );
}

/** Anything but a web address stays text. */
export function Outside({ href, children }: { href?: string; children: ReactNode }): ReactNode {
  if (!/^https?:\/\//i.test(href ?? '')) return <span>{children}</span>;
  return (
    <a className="outside" href={href} target="_blank" rel="noreferrer">
      {children}
      <ArrowUpRight aria-hidden />
    </a>
  );
}

export function Section({ title, children }: { title: string; children: ReactNode }): ReactNode {
  return (
    <section className="section">
      <h2>{title}</h2>
      {children}
    </section>
  );
}

/** Those with no value are left out. */
export function Facts({ of }: { of: Record<string, ReactNode> }): ReactNode {
  return (
    <dl className="facts">
      {Object.entries(of).flatMap(([name, value]) =>
        value ? [<dt key={name}>{name}</dt>, <dd key={`${name}=`}>{value}</dd>] : [],
      )}
    </dl>
  );
}
