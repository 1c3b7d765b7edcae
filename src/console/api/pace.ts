/** How often a visible tab asks what has changed. */
export const LOOK_MS = 900;
