/** Runs in a frame that can load and send nothing. It gives a diagram's picture for its source. */
import mermaid from 'mermaid';

export interface Drawing {
  svg: string;
  width: number;
}

export type Draw = (source: string, isDark: boolean) => Promise<Drawing>;

declare global {
  interface Window {
    draw?: Draw;
  }
}

const palette = (isDark: boolean): object =>
  isDark
    ? {
        darkMode: true,
        background: '#17181c',
        primaryColor: '#1d2740',
        primaryBorderColor: '#5f82d6',
        primaryTextColor: '#e8e9ec',
        lineColor: '#9a9faa',
        edgeLabelBackground: '#17181c',
      }
    : {
        background: '#f8f8f9',
        primaryColor: '#eaf0fd',
        primaryBorderColor: '#7d9be0',
        primaryTextColor: '#1b1d22',
        lineColor: '#5d636f',
        edgeLabelBackground: '#f8f8f9',
      };

let count = 0;

window.draw = async (source, isDark) => {
  const settings = {
    startOnLoad: false,
    securityLevel: 'strict',
    suppressErrorRendering: true,
    htmlLabels: false,
    theme: 'base',
    look: 'classic',
    fontFamily: 'Inter, system-ui, sans-serif',
    themeVariables: { ...palette(isDark), fontSize: '14px', useGradient: false, dropShadow: 'none' },
  } as const;
  // A diagram's own directives may change none of these.
  mermaid.initialize({
    ...settings,
    secure: [...Object.keys(settings), 'secure', 'themeCSS', 'altFontFamily', 'maxTextSize', 'maxEdges'],
  });
  const { svg } = await mermaid.render(`diagram-${++count}`, source);
  // It comes as HTML, and a picture has to be XML.
  const root = new DOMParser().parseFromString(svg, 'text/html').querySelector('svg');
  if (!root) throw new Error('Mermaid drew nothing.');
  return { svg: new XMLSerializer().serializeToString(root), width: root.viewBox.baseVal.width };
};
